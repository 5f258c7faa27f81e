import { homedir } from "node:os";
import { type ActivityEvent, type ActivityLog, isTyped, isWork } from "../../core/activity.ts";
import type { BrainNode } from "../../core/node.ts";
import { oneLine } from "../../core/text.ts";
import type { Pricer } from "../../prices/pricer.ts";
import { cluesIn } from "../../projects/clues.ts";
import { withUserName } from "../../sources/user-name.ts";
import type { Db } from "../connection.ts";
import { claimEvents } from "./events.ts";
import { loadFindings, ownership } from "./findings.ts";
import { loadFormerFindings } from "./former-findings.ts";
import { claimResponses, statedResponses } from "./usage.ts";

export interface NodeFile {
  file: string;
  node: BrainNode;
}

const TITLE_LENGTH = 80;

function utc(time: string): string {
  return new Date(time).toISOString();
}

function titleOf({ content }: BrainNode): string {
  return content.title ?? oneLine(content.summary.split(/(?<=\.) /, 1)[0] ?? "", TITLE_LENGTH);
}

function insertNode(db: Db, { file, node }: NodeFile, createdAt: string): void {
  const { source, classification, content, metadata } = node;
  db.insert("nodes", {
    id: node.id,
    version: node.version,
    session_file: withUserName(source.session_file, homedir()),
    segment_start: source.segment.start_entry_id,
    segment_end: source.segment.end_entry_id,
    computer: source.computer,
    person: source.person ?? source.computer,
    ...classification,
    outcome: content.outcome,
    tokens_used: source.activity ? 0 : metadata.tokens_used,
    cost: source.activity ? null : metadata.cost,
    duration_minutes: Math.round(metadata.duration_minutes),
    timestamp: utc(metadata.timestamp),
    analyzed_at: utc(metadata.analyzed_at),
    analyzer_version: metadata.analyzer_version,
    data_file: file,
    created_at: utc(createdAt),
    updated_at: utc(metadata.analyzed_at),
    agent: source.agent,
    session_id: source.session_id,
    thread: source.thread,
    subagent: source.subagent,
    title: titleOf(node),
    summary: content.summary,
    ended_at: utc(metadata.ended_at ?? metadata.timestamp),
    folder: source.folder,
    git_branch: source.git_branch,
    analyzed_by: metadata.analyzed_by?.model,
  });
}

function insertVersion(db: Db, { file, node }: NodeFile): void {
  db.insert("node_versions", {
    node_id: node.id,
    version: node.version,
    data_file: file,
    analyzed_at: utc(node.metadata.analyzed_at),
    analyzer_version: node.metadata.analyzer_version,
    title: titleOf(node),
    summary: node.content.summary,
    type: node.classification.type,
    outcome: node.content.outcome,
    end_line: node.source.segment.end_line,
    tokens_used: node.metadata.tokens_used,
    errors: node.model_observations.tool_use_errors.length,
    lessons: JSON.stringify(Object.values(node.lessons).flatMap((level) => level.map(({ summary }) => summary))),
  });
}

/** A fork that does not mark where its copy ends was analyzed whole. It is shown from where its own work begins. */
function startAtOwnWork(db: Db, node: BrainNode, all: ActivityEvent[], own: ActivityEvent[]): void {
  const [first, prompt] = [own.find(isWork), own.find(isTyped)];
  if (!first || first === all.find(isWork)) return;
  const retitle = prompt && prompt !== all.find(isTyped) && !node.metadata.analyzed_by;
  const title = retitle ? oneLine(prompt.payload.text, TITLE_LENGTH) : titleOf(node);
  const minutes = (Date.parse(node.metadata.ended_at ?? first.timestamp) - Date.parse(first.timestamp)) / 60_000;
  const values = [title, first.timestamp, Math.max(0, Math.round(minutes)), node.id];
  db.run("UPDATE nodes SET title = ?, timestamp = ?, duration_minutes = ? WHERE id = ?", ...values);
}

/**
 * Stores a node with whatever no earlier node has claimed; one that owns nothing is left out.
 * `versions` ends with the current one. Nodes that share a key must be loaded in the order of their claims.
 */
export function loadNode(db: Db, versions: readonly NodeFile[], log: ActivityLog | undefined, price: Pricer): void {
  const [first, current] = [versions[0], versions.at(-1)];
  if (!first || !current) return;
  const { node } = current;
  const events = log?.events ?? [];
  insertNode(db, current, first.node.metadata.analyzed_at);
  const owned = claimEvents(db, node, events);
  const ownsUsage = claimResponses(db, node.id, log?.responses ?? statedResponses(node), price);
  if (log && owned.size === 0 && !ownsUsage) {
    db.run("DELETE FROM nodes WHERE id = ?", node.id);
    return;
  }
  for (const version of versions) {
    insertVersion(db, version);
    loadFormerFindings(db, version.node, events);
  }
  const own = [...owned.values()];
  db.insert("project_clues", { node_id: node.id, clues: JSON.stringify(cluesIn(node.source.folder, own)) });
  startAtOwnWork(db, node, events, own);
  loadFindings(db, node, ownership(owned, events.length, utc(node.metadata.timestamp)));
}
