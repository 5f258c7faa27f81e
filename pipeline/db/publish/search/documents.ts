import { dayOf } from "../../../model/time.ts";
import { oneLine } from "../../../model/words.ts";
import type { Db } from "../../connection.ts";
import { shortName } from "../names.ts";
import { type Filter, filterTerm, type NodeText } from "./format.ts";

export interface SearchDocument {
  /** Every text that is indexed, with the weight of its words. */
  texts: [text: string, weight: number][];
  filters: string[];
  shown: NodeText;
}

type NodeRow = Record<"id" | "title" | "timestamp", string> &
  Record<"project" | "type" | "outcome" | "agent", string | null>;

/** The weights are those of "pi-brain search". */
const TITLE_WEIGHT = 5;
const FIELDS = [
  { label: "Summary", weight: 3, sql: "SELECT summary FROM nodes WHERE id = ?" },
  { label: "Lesson", weight: 3, sql: "SELECT concat_ws(' ', summary, details) FROM lessons WHERE node_id = ?" },
  { label: "Decision", weight: 2, sql: "SELECT concat_ws(' ', what, why) FROM key_decisions WHERE node_id = ?" },
  {
    label: "Tags",
    weight: 2,
    sql: `SELECT group_concat(tag, ', ') FROM
      (SELECT tag FROM tags WHERE node_id = ?1 UNION SELECT topic FROM topics WHERE node_id = ?1)`,
  },
  {
    label: "Prompt",
    weight: 1,
    sql: `SELECT payload ->> 'text' FROM activity_events
      WHERE node_id = ? AND event_type = 'user_message' AND source != 'system' ORDER BY seq`,
  },
];

/** A node is found by all of its text, but a page of results can afford to download only this much of each. */
const SHOWN_CHARACTERS = 12_000;

function readDocument(db: Db, node: NodeRow, timeZone: string): SearchDocument {
  const { id, title, project, type, outcome, agent } = node;
  const texts: SearchDocument["texts"] = [[title, TITLE_WEIGHT]];
  const passages: NodeText["passages"] = [];
  let room = SHOWN_CHARACTERS;
  for (const { label, weight, sql } of FIELDS) {
    for (const text of db.column<string | null>(sql, id)) {
      if (!text) continue;
      texts.push([text, weight]);
      if (room > 0) passages.push([label, text.slice(0, room)]);
      room -= text.length;
    }
  }
  const values: [Filter, (string | null)[]][] = [
    ["project", [project]],
    ["model", db.column("SELECT model FROM model_usage WHERE node_id = ?", id)],
    ["type", [type]],
    ["outcome", [outcome]],
    ["agent", [agent]],
    ["tag", db.column("SELECT tag FROM tags WHERE node_id = ?", id)],
  ];
  return {
    texts,
    filters: values.flatMap(([filter, all]) => all.flatMap((value) => (value ? filterTerm(filter, value) : []))),
    shown: {
      id,
      title: oneLine(title, 160) || "Untitled",
      day: dayOf(node.timestamp, timeZone),
      outcome: outcome ?? "unknown",
      facts: [project && oneLine(shortName(project), 60), type, agent].flatMap((fact) => fact ?? []),
      passages,
    },
  };
}

/** The nodes of a published database, newest first. */
export function* searchDocuments(db: Db, timeZone: string): Generator<SearchDocument> {
  const sql = "SELECT id, title, timestamp, project, type, outcome, agent FROM nodes ORDER BY timestamp DESC, id";
  for (const node of db.all<NodeRow>(sql)) yield readDocument(db, node, timeZone);
}
