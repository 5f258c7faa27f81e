import { ACTIONS } from "../../core/activity.ts";
import { CONFIDENCES, ERROR_TYPES, LESSON_BASES, LESSON_LEVELS, OUTCOMES, SIGNAL_TYPES } from "../../core/findings.ts";
import { AGENTS, BOUNDARIES } from "../../core/session.ts";
import type { PublishOptions } from "../formats/options.ts";
import {
  each,
  key,
  label,
  NODE_TYPES,
  nameOf,
  number,
  ofChosenNodes,
  oneOf,
  onlyInEverything,
  retold,
  type TablePolicy,
  text,
  time,
  unlessNarrowed,
} from "./rules.ts";

const [model, tool] = [nameOf("model"), nameOf("tool")];
const analysis = retold("t.node_id");
export const SPENT = "spent_calls spent_seconds spent_tokens spent_cost unpriced_tokens";
const TOKENS = "input_tokens output_tokens cache_read_tokens cache_write_tokens";

function ofNode(columns: TablePolicy["columns"], rows = ofChosenNodes): TablePolicy {
  return { rows, columns: { node_id: key, ...columns } };
}

export function ofChosenLessons({ narrowed }: PublishOptions): string {
  return narrowed ? "t.lesson_id IN (SELECT id FROM brain.lessons WHERE node_id IN chosen)" : "1";
}

/** The tables whose rows each come from one node. */
export const NODE_TABLES: Record<string, TablePolicy> = {
  nodes: {
    rows: ({ narrowed }) => (narrowed ? "t.id IN chosen" : "1"),
    columns: {
      ...each(key, "id session_id session_key"),
      ...each(number, "version is_new_project had_clear_goal tokens_used cost duration_minutes unpriced_tokens"),
      ...each(time, "timestamp ended_at analyzed_at created_at updated_at"),
      ...each(text, "session_file segment_start segment_end data_file thread subagent folder git_branch"),
      ...each(label, "computer person analyzer_version"),
      ...each(retold("t.id"), "title summary"),
      project: nameOf("project"),
      type: oneOf(NODE_TYPES),
      outcome: oneOf(OUTCOMES),
      agent: oneOf(AGENTS),
      analyzed_by: model,
    },
  },
  // A session that is only partly chosen is made again from the published nodes, in derived.ts.
  sessions: {
    rows: ({ narrowed }) =>
      narrowed ? "t.id NOT IN (SELECT session_key FROM brain.nodes WHERE id NOT IN chosen)" : "1",
    columns: {
      ...each(key, "id first_node_id"),
      ...each(number, "nodes tokens_used cost unpriced_tokens"),
      ...each(time, "started_at ended_at"),
      ...each(text, "title git_branch"),
      ...each(label, "person computer"),
      project: nameOf("project"),
      agent: oneOf(AGENTS),
    },
  },
  session_commits: ofNode({ session_key: key, seq: number, timestamp: time, ...each(text, "hash branch subject") }),
  session_pull_requests: ofNode({
    session_key: key,
    seq: number,
    timestamp: time,
    ...each(text, "url repository number title named_branch branch"),
  }),
  node_versions: ofNode({
    ...each(number, "version end_line tokens_used errors"),
    ...each(text, "data_file title summary lessons"),
    analyzed_at: time,
    analyzer_version: label,
    type: oneOf(NODE_TYPES),
    outcome: oneOf(OUTCOMES),
  }),
  edges: {
    rows: ({ narrowed }) => (narrowed ? "+t.source_node_id IN chosen AND +t.target_node_id IN chosen" : "1"),
    columns: {
      ...each(key, "id source_node_id target_node_id"),
      type: oneOf([...BOUNDARIES, "semantic", "reference", "failure_pattern"]),
      metadata: unlessNarrowed(text),
      created_at: time,
      created_by: oneOf(["boundary", "daemon", "user"]),
    },
  },
  tags: ofNode({ tag: label }),
  topics: ofNode({ topic: text }, onlyInEverything(ofChosenNodes)),
  files_touched: ofNode({ path: text }, onlyInEverything(ofChosenNodes)),
  key_decisions: ofNode({
    ...each(number, "position seq line"),
    // The rules' decisions, which also stand in a node that a model analyzed, are their own quotes or hold them.
    ...each(
      retold(
        "t.node_id",
        "NOT instr(lower(t.quote), lower(t.what)) AND NOT instr(t.what, t.quote) AND own_words(t.what) IS NOT NULL",
      ),
      "what why",
    ),
    ...each(text, "alternatives quote"),
    created_at: time,
  }),
  lessons: ofNode({
    id: key,
    level: oneOf(LESSON_LEVELS),
    ...each(retold("t.node_id", "coalesce(t.basis, 'inferred') = 'inferred'"), "summary details"),
    confidence: oneOf(CONFIDENCES),
    created_at: time,
    basis: oneOf(LESSON_BASES),
    subject: text,
    error_seq: number,
  }),
  lesson_tags: { rows: onlyInEverything(ofChosenLessons), columns: { lesson_id: key, tag: text } },
  lesson_evidence: {
    rows: onlyInEverything(ofChosenLessons),
    columns: { lesson_id: key, quote: text, ...each(number, "line seq position") },
  },
  model_quirks: ofNode({
    id: key,
    model,
    ...each(analysis, "observation workaround"),
    frequency: oneOf(["once", "sometimes", "often", "always"]),
    created_at: time,
  }),
  prompting_notes: ofNode({ kind: oneOf(["win", "failure"]), note: analysis }),
  tool_errors: ofNode({
    id: key,
    tool,
    model,
    error_type: oneOf(ERROR_TYPES),
    created_at: time,
    ...each(number, "seq line resolved_seq spent_calls spent_seconds spent_tokens"),
    ...each(text, "context call_id message cause resolved_call_id resolved_context"),
  }),
  signals: ofNode({
    id: key,
    type: oneOf(SIGNAL_TYPES),
    model,
    created_at: time,
    ...each(text, "variety detail events"),
  }),
  activity_events: ofNode(
    {
      ...each(number, "seq line duration_ms result_line"),
      ...each(text, "event_type source intent timestamp model tool action call_id status stopped payload"),
      key: null,
    },
    onlyInEverything(ofChosenNodes),
  ),
  model_usage: ofNode({ model, provider: label, ...each(number, `${TOKENS} cost responses unpriced_tokens`) }),
  timed_usage: ofNode({ model, timestamp: time, ...each(number, "tokens cost unpriced_tokens") }),
  tool_usage: ofNode({ tool, model, action: oneOf(ACTIONS), calls: number }),
  daemon_decisions: ofNode(
    { id: key, timestamp: time, earlier_version: number, ...each(text, "decision reasoning user_feedback") },
    onlyInEverything(ofChosenNodes),
  ),
  pattern_occurrences: ofNode({
    ...each(key, "pattern_id error_id signal_id"),
    fix: text,
    timestamp: time,
    model,
    tool,
    action: oneOf(ACTIONS),
    ...each(number, `seq ${SPENT}`),
  }),
};
