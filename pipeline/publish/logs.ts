import { stableId } from "../core/ids.ts";
import type { Db } from "../db/connection.ts";
import type { NodeStamps, SiteFiles } from "./formats/files.ts";
import { type Log, logFile } from "./formats/logs.ts";

interface Logged {
  id: string;
  session: string;
}

export interface WrittenLog extends Logged {
  leftOut: boolean;
  bytes: number;
}

const LOGGED = `SELECT id, session_key AS session FROM nodes n
  WHERE EXISTS (SELECT 1 FROM activity_events WHERE node_id = n.id) ORDER BY timestamp DESC, id`;

const EVENTS = `SELECT seq, payload, json_object('seq', seq, 'line', line, 'type', event_type, 'source', source,
  'time', timestamp, 'intent', intent, 'status', status, 'stopped', stopped) AS fields
  FROM activity_events WHERE node_id = ? ORDER BY seq`;

const ERRORS = "SELECT seq, error_type FROM tool_errors WHERE node_id = ?";

function logOf(db: Db, node: Logged): string {
  const failures = db.all<{ seq: number; error_type: string }>(ERRORS, node.id);
  const errors = new Map(failures.map(({ seq, error_type }) => [seq, error_type]));
  // Payloads are JSON already, and are copied without being parsed.
  const events = db
    .all<{ seq: number; fields: string; payload: string }>(EVENTS, node.id)
    .map(
      ({ seq, fields, payload }) =>
        `${fields.slice(0, -1)},"error":${JSON.stringify(errors.get(seq) ?? null)},"payload":${payload}}`,
    );
  return `{"session":${JSON.stringify(node.session)},"events":[${events}]}`;
}

/** Puts a note in the log's place, so that links to its events still lead to an answer. */
function leaveOut(site: SiteFiles, node: Logged): WrittenLog {
  const note: Log = { session: node.session, leftOut: true, events: [] };
  return { ...node, leftOut: true, bytes: site.update(logFile(node.id), JSON.stringify(note)) };
}

function writeLog(db: Db, stamps: NodeStamps, site: SiteFiles, node: Logged): WrittenLog {
  const [file, key] = [logFile(node.id), stableId(site.place.version, stamps.get(node.id) ?? "")];
  return { ...node, leftOut: false, bytes: site.keep(file, key) ?? site.write(file, logOf(db, node), key) };
}

/** Writes the activity logs, newest first, until they alone take `maxBytes`. */
export function writeLogs(db: Db, stamps: NodeStamps, site: SiteFiles, maxBytes: number): WrittenLog[] {
  let bytes = 0;
  return db.all<Logged>(LOGGED).map((node) => {
    const log = bytes < maxBytes ? writeLog(db, stamps, site, node) : leaveOut(site, node);
    bytes += log.bytes;
    return log;
  });
}

/** Leaves out the oldest logs until `excess` bytes are saved, and gives the number of logs that the site now lacks. */
export function trimLogs(site: SiteFiles, logs: readonly WrittenLog[], excess: number): number {
  let [saved, missing] = [0, 0];
  for (const log of logs.toReversed()) {
    if (!log.leftOut && saved >= excess) break;
    if (!log.leftOut) saved += log.bytes - leaveOut(site, log).bytes;
    missing++;
  }
  return missing;
}
