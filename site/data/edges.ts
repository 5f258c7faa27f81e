import { db, once } from "./db.ts";

export interface StoredEdge {
  /** Its place in the order in which the edges were found. */
  place: number;
  source: string;
  target: string;
  type: string;
  created_by: string;
  reason: string | null;
}

export const allEdges: () => StoredEdge[] = once(() =>
  db.all(`SELECT source_node_id AS source, target_node_id AS target, type, created_by, rowid AS place,
    metadata ->> 'reason' AS reason FROM edges ORDER BY 1, 2, 3`),
);
