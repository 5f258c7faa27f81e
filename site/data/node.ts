import { compact, cost, oneLine, plural, spaced, whole } from "../view/format.ts";
import { nodeHref } from "../view/links.ts";
import type { Link, Stat } from "../view/parts.ts";
import type { Quote, Row } from "../view/rows.ts";
import { db } from "./db.ts";
import type { LinkedNode, NodeContext } from "./node-context.ts";
import { findingsOf, type NodeFindings } from "./node-findings.ts";
import { minutes, type NodeFacts } from "./nodes.ts";
import { eventHref } from "./quotes.ts";
import { type Version, versionsOf } from "./versions.ts";

const FILES_LISTED = 40;

export interface Usage {
  model: string;
  input_tokens: number;
  output_tokens: number;
  cache_read_tokens: number;
  cache_write_tokens: number;
  cost: number | null;
  unpriced_tokens: number;
}

export interface NodePage {
  node: NodeFacts;
  project: Link;
  findings: NodeFindings;
  versions: Version[];
  summary: string;
  events: number;
  lessons: number;
  decisions: number;
  stats: Stat[];
  /** The first prompt and the last reply. */
  exchange: { label: string; quote: Quote }[];
  source: [label: string, value: string][];
  tags: string[];
  files: string[];
  moreFiles: number;
  usage: Usage[];
  links: Row[];
}

const NODE = `SELECT summary, session_file, folder, git_branch, subagent, analyzed_by, data_file,
  (SELECT count(*) FROM activity_events WHERE node_id = n.id) AS events,
  (SELECT count(*) FROM lessons WHERE node_id = n.id) AS lessons,
  (SELECT count(*) FROM key_decisions WHERE node_id = n.id) AS decisions,
  (SELECT count(*) FROM files_touched WHERE node_id = n.id) AS files
  FROM nodes n WHERE id = ?`;

type Stored = Record<"events" | "lessons" | "decisions" | "files", number> &
  Record<
    "summary" | "session_file" | "folder" | "git_branch" | "subagent" | "analyzed_by" | "data_file",
    string | null
  >;

const EXCHANGE = {
  "First prompt": "event_type = 'user_message' AND source != 'system' ORDER BY seq",
  "Last reply": "event_type = 'assistant_message' ORDER BY seq DESC",
};

function exchangeOf(id: string): NodePage["exchange"] {
  return Object.entries(EXCHANGE).flatMap(([label, which]) => {
    const sql = `SELECT seq, line, payload ->> 'text' AS text FROM activity_events WHERE node_id = ? AND ${which} LIMIT 1`;
    const event = db.get<{ seq: number; line: number; text: string }>(sql, id);
    return event?.text
      ? { label, quote: { text: oneLine(event.text, 520), href: eventHref(id, event.seq), line: event.line } }
      : [];
  });
}

function linkRow({ id, title, type, order, reason }: LinkedNode): Row {
  return {
    title: oneLine(title, 100),
    href: nodeHref(id),
    day: "",
    facts: [spaced(type), order, oneLine(reason, 100)],
  };
}

/** It reads the node's own rows and nothing else, since a build keeps the page while those and `context` stay the same. */
export function nodePage(node: NodeFacts, context: NodeContext): NodePage {
  const stored = db.get<Stored>(NODE, node.id);
  if (!stored) throw new Error(`The node ${node.id} is not in the published database.`);
  const { events, lessons, decisions, folder } = stored;
  const source = {
    Agent: stored.subagent ? `${node.agent}, subagent ${stored.subagent}` : node.agent,
    Machine: node.computer,
    Folder: folder,
    Branch: stored.git_branch,
    "Session file": stored.session_file,
    "Analyzed by": stored.analyzed_by ?? "the rules",
    Id: node.id,
  };
  const files = db.column<string>("SELECT path FROM files_touched WHERE node_id = ? LIMIT ?", node.id, FILES_LISTED);
  return {
    node,
    project: context.project,
    findings: findingsOf(node.id, context),
    versions: versionsOf(node.id),
    summary: oneLine(stored.summary ?? "", 1500),
    events,
    lessons,
    decisions,
    stats: [
      { label: "Duration", value: minutes(node.minutes) },
      { label: "Cost", value: cost(node.cost, node.unpriced) },
      { label: "Tokens", value: node.tokens > 0 ? compact(node.tokens) : "–" },
      {
        label: "Tool calls",
        value: whole(node.calls),
        note: node.failures > 0 ? plural(node.failures, "failure") : undefined,
      },
    ],
    exchange: exchangeOf(node.id),
    source: Object.entries(source).flatMap(([label, value]) =>
      value ? [[label, oneLine(value, 240)] as [string, string]] : [],
    ),
    tags: db.column<string>("SELECT DISTINCT tag FROM tags WHERE node_id = ? AND length(tag) <= 80 LIMIT 20", node.id),
    files: files.map((path) => oneLine(path, 140)),
    moreFiles: stored.files - files.length,
    usage: db.all<Usage>("SELECT * FROM model_usage WHERE node_id = ? LIMIT 12", node.id),
    links: context.links.map(linkRow),
  };
}
