import { jsonText } from "../core/files.ts";
import { FORMAT } from "../core/format.ts";
import { oneLine } from "../core/text.ts";
import type { Db } from "../db/connection.ts";
import { decisionsIn } from "./decisions.ts";
import { episodeName, projectFolder } from "./names.ts";
import type { MissingTranscript, ProjectRecords } from "./records.ts";
import { filesOf, idList, nodeHeads, type SessionNodes, sessionsOf } from "./sessions.ts";

const SUMMARY_CHARS = 600;
const FILES = 30;

/** The content depends on tracked files alone, so every machine writes the same bytes. */
interface Episode {
  session_id: string;
  agent: string;
  started_at: string;
  ended_at: string;
  summary: string;
  outcome: string;
  note?: string | undefined;
  nodes: { id: string; title: string; outcome: string }[];
  files_touched?: string[];
  decisions?: string[];
}

interface Stored {
  rowid: number;
  agent: string;
  session_id: string;
  note: string | null;
}

const STORED =
  "SELECT rowid, agent, session_id, note FROM episodes WHERE session_id IN (SELECT value FROM json_each(?))";

function describe(db: Db, { id, agent, nodes, main, endedAt }: SessionNodes, note: string | undefined): Episode {
  const rows = db.all<{ id: string; title: string; summary: string; outcome: string }>(
    "SELECT n.id, title, summary, outcome FROM json_each(?) AS wanted JOIN nodes n ON n.id = value ORDER BY wanted.key",
    idList(nodes),
  );
  const mainIds = new Set(main.map((node) => node.id));
  const told = rows.filter((row) => mainIds.has(row.id));
  const later = [...new Set(told.map(({ title }) => title.replace(/\.$/, "")))].slice(1);
  return {
    session_id: id,
    agent,
    started_at: nodes[0]?.timestamp ?? endedAt,
    ended_at: endedAt,
    summary: oneLine(`${told[0]?.summary}${later.length > 0 ? ` Then: ${later.join("; ")}.` : ""}`, SUMMARY_CHARS),
    outcome: told.at(-1)?.outcome ?? "unknown",
    note,
    nodes: rows.map(({ id, title, outcome }) => ({ id, title, outcome })),
    files_touched: filesOf(db, nodes).slice(0, FILES),
    decisions: decisionsIn(db, nodes).map(({ entry }) => entry.decision),
  };
}

function withoutTranscript({ session, agent, at }: MissingTranscript): Episode {
  const summary = "The session left no transcript.";
  const times = { started_at: at, ended_at: at };
  return { session_id: session, agent, ...times, summary, outcome: "unknown", note: "no transcript", nodes: [] };
}

function insert(db: Db, project: string, episode: Episode): void {
  const { session_id, agent, started_at, ended_at, summary, outcome, note, nodes } = episode;
  const content = jsonText({ format: FORMAT, ...episode });
  const file = `${projectFolder(project)}/episodes/${episodeName(started_at, session_id, content)}`;
  const node_ids = idList(nodes);
  db.insert("episodes", {
    project,
    session_id,
    agent,
    started_at,
    ended_at,
    summary,
    outcome,
    note,
    node_ids,
    file,
    content,
  });
}

/** Keeps one row for each session, and describes again only the sessions that changed. */
export function updateEpisodes(db: Db, records: ReadonlyMap<string, ProjectRecords>): void {
  const refinements = [...records.values()].flatMap((ofProject) => ofProject.refinements);
  const failed = new Map(refinements.map(({ session, failure }) => [session, failure && "the model call failed"]));
  const changed = new Set(db.column<string>("SELECT name FROM changed_sessions"));
  const keys = [
    ...changed,
    ...db.column<string>("SELECT session_id FROM episodes WHERE note IS NOT NULL"),
    ...[...failed].flatMap(([session = "", note]) => (note ? session : [])),
    ...[...records.values()].flatMap(({ missing }) => missing.map(({ session }) => session)),
  ];
  const heads = nodeHeads(db, "session_key", keys);
  const rows = db.all<Stored>(STORED, JSON.stringify(keys));
  const outdated = new Map(rows.map((row) => [`${row.agent} ${row.session_id}`, row]));
  const seen = new Set<string>();
  for (const session of sessionsOf(heads.filter(({ session_id }) => session_id !== null))) {
    const key = `${session.agent} ${session.id}`;
    const [stored, project, note] = [outdated.get(key), session.main[0]?.project ?? "", failed.get(session.id)];
    if (stored?.note === (note ?? null) && !changed.has(session.id)) outdated.delete(key);
    else insert(db, project, describe(db, session, note));
    seen.add(key);
  }
  for (const [project, { missing }] of records) {
    for (const record of missing) {
      const key = `${record.agent} ${record.session}`;
      if (!seen.has(key)) insert(db, project, withoutTranscript(record));
      seen.add(key);
    }
  }
  for (const { rowid } of outdated.values()) db.run("DELETE FROM episodes WHERE rowid = ?", rowid);
}
