import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Db } from "../../db/connection.ts";
import { EVENTS_PER_FILE, type EventMark, type LogHead, logFile } from "../../db/publish/logs.ts";

interface Logged {
  id: string;
  title: string;
  project: string;
}

export interface WrittenLog extends Logged {
  files: number;
  bytes: number;
}

const LOGGED = `SELECT id, title, project FROM nodes n
  WHERE EXISTS (SELECT 1 FROM activity_events WHERE node_id = n.id) ORDER BY timestamp DESC, id`;

/** Payloads are JSON already, and are copied without being parsed. */
const EVENTS = `SELECT seq, event_type, source, error IS NOT NULL, concat(
    rtrim(json_object('seq', seq, 'line', line, 'type', event_type, 'source', source, 'time', timestamp,
      'intent', intent, 'status', status, 'stopped', stopped, 'error', error), '}'), ',"payload":', payload, '}')
  FROM activity_events LEFT JOIN (SELECT seq, min(error_type) AS error FROM tool_errors WHERE node_id = ?1 GROUP BY seq)
  USING (seq) WHERE node_id = ?1 ORDER BY seq`;

function writeLog(db: Db, site: string, node: Logged): WrittenLog {
  const statement = db.prepare(EVENTS);
  statement.setReturnArrays(true);
  const rows = statement.all(node.id) as unknown as [...EventMark, json: string][];
  const head = JSON.stringify({ title: node.title, project: node.project, marks: rows.map((row) => row.slice(0, 4)) });
  const log = { ...node, files: Math.ceil(rows.length / EVENTS_PER_FILE), bytes: 0 };
  for (let part = 0; part < log.files; part++) {
    const events = `[${rows.slice(part * EVENTS_PER_FILE, (part + 1) * EVENTS_PER_FILE).map((row) => row[4])}]`;
    const content = Buffer.from(part === 0 ? `${head.slice(0, -1)},"events":${events}}` : events);
    writeFileSync(join(site, logFile(node.id, part)), content);
    log.bytes += content.length;
  }
  return log;
}

/** Puts a note in the log's place, so that links to its events still lead to an answer. */
function leaveOut(site: string, { id, title, project, files }: WrittenLog): WrittenLog {
  const note = JSON.stringify({ title, project, leftOut: true, marks: [], events: [] } satisfies LogHead);
  writeFileSync(join(site, logFile(id, 0)), note);
  for (let part = 1; part < files; part++) rmSync(join(site, logFile(id, part)));
  return { id, title, project, files: 0, bytes: Buffer.byteLength(note) };
}

/** Writes the activity logs, newest first, until they alone take `maxBytes`. Logs that are left out have no `files`. */
export function writeLogs(db: Db, site: string, maxBytes: number): WrittenLog[] {
  mkdirSync(dirname(join(site, logFile("", 0))), { recursive: true });
  let bytes = 0;
  return db.all<Logged>(LOGGED).map((node) => {
    const log = bytes < maxBytes ? writeLog(db, site, node) : leaveOut(site, { ...node, files: 0, bytes: 0 });
    bytes += log.bytes;
    return log;
  });
}

/** Leaves out the oldest logs until `excess` bytes are saved, and gives the number of logs that the site now lacks. */
export function trimLogs(site: string, logs: readonly WrittenLog[], excess: number): number {
  let [saved, missing] = [0, 0];
  for (const log of logs.toReversed()) {
    if (log.files > 0 && saved >= excess) break;
    if (log.files > 0) saved += log.bytes - leaveOut(site, log).bytes;
    missing++;
  }
  return missing;
}
