import { contentHash } from "../../core/ids.ts";
import type { Db } from "../../db/connection.ts";
import type { NodeStamps } from "../formats/files.ts";
import { columnsOf } from "./index.ts";
import { NODE_TABLES } from "./node-tables.ts";

/** What these hold of a node also depends on other nodes. Whatever shows them needs more than the stamp as its key. */
const SHARED = ["sessions", "edges", "pattern_occurrences"];

/** A payload is JSON, and so ends without doubt. To escape it once more would take as long as all the rest. */
function rowAsText(columns: readonly string[]): string {
  const values = `json_array(${columns.filter((name) => name !== "payload").map((name) => `t."${name}"`)})`;
  return columns.includes("payload") ? `concat(${values}, t.payload)` : values;
}

function rowsByNode(db: Db, table: string): string {
  const columns = columnsOf(db, "main", table).map(({ name }) => name);
  const ofLesson = columns.includes("lesson_id");
  const node = table === "nodes" ? "t.id" : ofLesson ? "l.node_id" : "t.node_id";
  return `SELECT ${node} AS id, CAST(group_concat(${rowAsText(columns)}) AS BLOB) AS rows
    FROM ${table} t ${ofLesson ? "JOIN lessons l ON l.id = t.lesson_id" : ""} GROUP BY 1`;
}

/**
 * The stamps come from the published rows themselves. So they change with any cause, be it a price, a redaction or the
 * level, and say nothing of what was withheld.
 */
export function nodeStamps(db: Db): NodeStamps {
  const hashes = new Map(db.column<string>("SELECT id FROM nodes").map((id) => [id, ""]));
  for (const table of Object.keys(NODE_TABLES).filter((table) => !SHARED.includes(table))) {
    for (const { id, rows } of db.prepare(rowsByNode(db, table)).iterate()) {
      hashes.set(String(id), `${hashes.get(String(id))} ${table} ${contentHash(rows as Uint8Array)}`);
    }
  }
  return new Map([...hashes].map(([id, all]) => [id, contentHash(all)]));
}
