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

/** Makes these the only edges of their maker. Edges that are there already are left alone, as most are. */
export function replaceEdges(db: Db, createdBy: "boundary" | "daemon", edges: Iterable<Edge>): void {
  const rows = db.all<{ id: string; content: string }>(
    `SELECT id, concat_ws(' ', source_node_id, target_node_id, type, created_at, metadata) AS content
     FROM edges WHERE created_by = ?`,
    createdBy,
  );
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
