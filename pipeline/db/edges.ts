import { stableId } from "../model/ids.ts";
import type { Db } from "./connection.ts";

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
