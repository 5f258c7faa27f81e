import { stableId } from "../core/ids.ts";
import { compareText } from "../core/text.ts";
import type { CatalogEntry } from "../store/catalog-entry.ts";
import type { Db } from "./connection.ts";
import type { Derivation } from "./derivation.ts";

export interface Edge {
  source: string;
  target: string;
  type: string;
  /** JSON. */
  metadata?: string | undefined;
  createdAt: string;
}

/** The edges of one type that lead to some nodes. */
export interface EdgePart {
  type: string;
  targets: readonly string[];
}

const CONTENTS = `SELECT id, concat_ws(' ', source_node_id, target_node_id, type, created_at, metadata) AS content
  FROM edges WHERE created_by = ?`;
const IN_PART = "AND +type = ? AND target_node_id IN (SELECT value FROM json_each(?))";

/** Makes these the only edges of their maker, or of that part of them. Edges that are there already are left alone. */
export function replaceEdges(db: Db, createdBy: "boundary" | "daemon", edges: Iterable<Edge>, part?: EdgePart): void {
  const rows = part
    ? db.all<{ id: string; content: string }>(
        `${CONTENTS} ${IN_PART}`,
        createdBy,
        part.type,
        JSON.stringify(part.targets),
      )
    : db.all<{ id: string; content: string }>(CONTENTS, createdBy);
  const outdated = new Map(rows.map(({ id, content }) => [content, id]));
  const missing: Edge[] = [];
  for (const edge of edges) {
    const content = [edge.source, edge.target, edge.type, edge.createdAt, edge.metadata].filter(Boolean).join(" ");
    if (!outdated.delete(content)) missing.push(edge);
  }
  for (const id of outdated.values()) db.run("DELETE FROM edges WHERE id = ?", id);
  for (const { source, target, type, metadata, createdAt } of missing) {
    const values = [stableId(source, target, type), source, target, type, metadata, createdAt, createdBy];
    db.run("INSERT INTO edges VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", ...values);
  }
}

/** Unrelated sessions can share a single line, so one common event proves no fork. */
const SHARED_EVENTS_OF_A_FORK = 2;

interface Copy {
  node_id: string;
  owner_id: string;
  events: number;
}

/** One edge into each node, from the node that its work goes on from. */
export function deriveBoundaryEdges({ db, catalog }: Derivation): void {
  const rows = db.all<{ id: string; timestamp: string }>("SELECT id, timestamp FROM nodes");
  const startOf = new Map(rows.map(({ id, timestamp }) => [id, timestamp]));
  const shown = catalog.live().filter(({ id }) => startOf.has(id));
  const byId = new Map(shown.map((entry) => [entry.id, entry]));
  const inOrder = shown.toSorted((a, b) => compareText(a.startedAt, b.startedAt) || compareText(a.id, b.id));
  const threads = Map.groupBy(inOrder, ({ agent, thread }) => `${agent} ${thread}`);
  const copies = db.all<Copy>("SELECT node_id, owner_id, events FROM copies WHERE events > 0 ORDER BY last_seq");
  const copiesOf = Map.groupBy(copies, ({ node_id }) => node_id);
  const lastOwner = (id: string): CatalogEntry | undefined => byId.get(copiesOf.get(id)?.at(-1)?.owner_id ?? "");

  function origin({ id, agent, thread, boundary, startedAt }: CatalogEntry): [CatalogEntry | undefined, string] {
    const owner = lastOwner(id);
    const shared = (copiesOf.get(id) ?? []).reduce((sum, { events }) => sum + events, 0);
    if (owner && shared >= SHARED_EVENTS_OF_A_FORK && boundary?.type !== "subagent") {
      return [owner, owner.thread === thread ? "tree_jump" : "fork"];
    }
    if (!boundary) return [undefined, ""];
    if (boundary.from_node) {
      // A node that is all copy is not shown; the original stands in for it.
      const from = byId.get(boundary.from_node) ?? lastOwner(boundary.from_node);
      return [from, from?.thread === thread ? boundary.type : "fork"];
    }
    const parents = boundary.from_thread ? threads.get(`${agent} ${boundary.from_thread}`) : undefined;
    return [parents?.findLast((parent) => parent.startedAt <= startedAt) ?? parents?.[0], boundary.type];
  }

  const edges = shown.flatMap((entry): Edge[] => {
    const [from, type] = origin(entry);
    const createdAt = startOf.get(entry.id) ?? entry.startedAt;
    return from && from !== entry ? [{ source: from.id, target: entry.id, type, createdAt }] : [];
  });
  replaceEdges(db, "boundary", edges);
}
