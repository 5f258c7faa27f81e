import { readDatabase } from "../../db/connection.ts";
import type { Brain } from "../../store/brain.ts";
import type { CatalogEntry } from "../../store/catalog-entry.ts";

export interface Job {
  id: string;
  node: string;
  status: "pending" | "completed" | "failed";
  /** Analyzed with another model or prompt than today's. */
  outdated: number;
  failedAttempts: number;
}

/** The whole queue, in the order in which it is worked through. */
export function readJobs({ dir }: Brain): Job[] {
  const sql = `SELECT q.id, q.node_id AS node, q.status, q.outdated, q.context ->> 'failed_attempts' AS failedAttempts
    FROM analysis_queue q JOIN nodes n ON n.id = q.node_id ORDER BY q.priority, n.timestamp DESC, q.id`;
  return readDatabase(dir, (db) => db.all<Job>(sql));
}

/** The nodes of sessions that are still in use. Paying for one now would mean paying again when it has grown. */
export function nodesInUse(live: readonly CatalogEntry[], idleMinutes: number, now: Date): Set<string> {
  const sessionOf = ({ agent, session, id }: CatalogEntry): string => `${agent} ${session ?? id}`;
  // A time far in the future comes from a wrong clock, and must not hold a session back until then.
  const isRecent = ({ snapshot, startedAt }: CatalogEntry): boolean =>
    Math.abs(now.getTime() - Date.parse(snapshot?.last_at ?? startedAt)) < idleMinutes * 60_000;
  const busy = new Set(live.filter(isRecent).map(sessionOf));
  return new Set(live.filter((entry) => busy.has(sessionOf(entry))).map(({ id }) => id));
}
