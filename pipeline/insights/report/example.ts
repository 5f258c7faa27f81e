import type { Db } from "../../db/connection.ts";
import type { Occurred } from "./facts.ts";
import type { Example } from "./types.ts";

const EDITED = `SELECT p.value FROM activity_events a, json_each(a.payload, '$.paths') p
  WHERE node_id = ? AND seq > ? AND seq < ? AND action IN ('edit', 'write') AND status = 'completed'
  GROUP BY 1 ORDER BY max(seq) DESC, 1`;

function isBetter(a: Occurred, b: Occurred): boolean {
  return (a.isResolved - b.isResolved || a.tokens - b.tokens) > 0;
}

/** The costliest occurrence, among the resolved ones if there are any. */
export function exampleOf(db: Db, first: Occurred, all: readonly Occurred[]): Example {
  const { node, line, tried, message, fix, seq, resolvedSeq } = all.reduce(
    (best, one) => (isBetter(one, best) ? one : best),
    first,
  );
  return { node, line, tried, message, fix, edited: db.column<string>(EDITED, node, seq, resolvedSeq) };
}
