import { oneLine } from "../../core/text.ts";
import { dayOf } from "../../core/time.ts";
import type { Db } from "../../db/connection.ts";
import { passagesOf } from "../../db/search-text.ts";
import { shortName } from "../formats/names.ts";
import { type Filter, filterTerm, type NodeText } from "../formats/search.ts";

export interface SearchDocument {
  filters: string[];
  shown: NodeText;
}

type NodeRow = Record<"title" | "timestamp" | "session_key", string> &
  Record<"project" | "type" | "outcome" | "agent" | "person", string | null>;

const NODE = "SELECT session_key, title, timestamp, project, type, outcome, agent, person FROM nodes WHERE id = ?";

function readDocument(db: Db, id: string, timeZone: string): SearchDocument {
  const node = db.get<NodeRow>(NODE, id) as NodeRow;
  const { title, project, type, outcome, agent, person, session_key: session } = node;
  const values: [Filter, (string | null)[]][] = [
    ["project", [project]],
    ["model", db.column("SELECT model FROM model_usage WHERE node_id = ?", id)],
    ["type", [type]],
    ["outcome", [outcome]],
    ["agent", [agent]],
    ["person", [person]],
    ["tag", db.column("SELECT tag FROM tags WHERE node_id = ?", id)],
  ];
  return {
    filters: values.flatMap(([filter, all]) => all.flatMap((value) => (value ? filterTerm(filter, value) : []))),
    shown: {
      id,
      session,
      title: oneLine(title, 160) || "Untitled",
      day: dayOf(node.timestamp, timeZone),
      facts: [project && oneLine(shortName(project), 60), person, agent].flatMap((fact) => fact ?? []),
      passages: passagesOf(db, id),
    },
  };
}

/** It reads the nodes' own rows and nothing else, since a build keeps the result while those stay the same. */
export function* readDocuments(db: Db, ids: readonly string[], timeZone: string): Generator<SearchDocument> {
  for (const id of ids) yield readDocument(db, id, timeZone);
}
