import { CONSEQUENCES } from "../../llm/failure.ts";
import { BRAIN_TABLES } from "./brain-tables.ts";
import { NODE_TABLES } from "./node-tables.ts";
import { each, label, nameOf, number, ofWholeBrain, oneOf, type TablePolicy, text, time } from "./rules.ts";

/** What pi-brain itself spent, which belongs to no node or project. */
const model_calls: TablePolicy = {
  rows: ofWholeBrain,
  columns: {
    ...each(time, "timestamp resets_at"),
    ...each(label, "purpose backend computer"),
    ...each(number, "input_tokens output_tokens cost"),
    model: nameOf("model"),
    failure: oneOf(Object.keys(CONSEQUENCES)),
    message: text,
    file: null,
  },
};

/** The allow-list. A table or column that it does not name reaches no site. */
export const POLICY: Readonly<Record<string, TablePolicy>> = { ...NODE_TABLES, ...BRAIN_TABLES, model_calls };

/** Left out on purpose. A test fails for a table that is neither here nor in the policy. */
export const UNPUBLISHED_TABLES: readonly string[] = [
  "schema_version",
  "brain_state",
  "loaded_nodes",
  "copies",
  "former_findings",
  "nodes_fts",
  "responses",
  "analysis_state",
  "project_places",
  "project_aliases",
  "project_clues",
  "node_places",
  "context_settings",
  "node_work",
  "link_features",
  "link_nodes",
  "replayed",
  "trigger_replays",
  "struck_lessons",
  "learned_lessons",
];
