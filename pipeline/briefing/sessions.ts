import { compareText } from "../core/text.ts";
import type { Db } from "../db/connection.ts";

export interface NodeHead {
  id: string;
  project: string;
  agent: string;
  session_id: string | null;
  session_key: string;
  subagent: string | null;
  computer: string | null;
  folder: string | null;
  timestamp: string;
  ended_at: string;
}

export interface SessionNodes {
  agent: string;
  id: string;
  /** Oldest first, with those of subagents. */
  nodes: NodeHead[];
  /** The nodes of the conversation with the person, or all nodes if there is none. */
  main: NodeHead[];
  endedAt: string;
}

/** Of times in UTC. Empty if there is none. */
export function latest(times: readonly (string | undefined)[]): string {
  return times.reduce<string>((last, time = "") => (compareText(time, last) > 0 ? time : last), "");
}

/** The nodes of these projects or sessions, oldest first. */
export function nodeHeads(db: Db, column: "project" | "session_key", values: readonly string[]): NodeHead[] {
  const sql = `SELECT id, project, agent, session_id, session_key, subagent, computer, folder, timestamp, ended_at
    FROM nodes WHERE ${column} IN (SELECT value FROM json_each(?)) ORDER BY timestamp, id`;
  return db.all(sql, JSON.stringify(values));
}

/** In the order in which they ended. */
export function sessionsOf(heads: readonly NodeHead[]): SessionNodes[] {
  const groups = Map.groupBy(heads, ({ session_key }) => session_key);
  const sessions = [...groups.values()].flatMap((nodes): SessionNodes[] => {
    const [first] = nodes;
    if (!first) return [];
    const own = nodes.filter(({ subagent }) => subagent === null);
    const endedAt = latest(nodes.map(({ ended_at }) => ended_at));
    return [
      {
        agent: first.agent,
        id: first.session_id ? first.session_key : first.id,
        nodes,
        main: own.length ? own : nodes,
        endedAt,
      },
    ];
  });
  return sessions.sort((a, b) => compareText(a.endedAt, b.endedAt) || compareText(a.id, b.id));
}

/** A list of nodes as the parameter of `IN (SELECT value FROM json_each(?))`. */
export function idList(nodes: readonly { id: string }[]): string {
  return JSON.stringify(nodes.map(({ id }) => id));
}

/** The files that the nodes changed, the most often changed first. */
export function filesOf(db: Db, nodes: readonly NodeHead[]): string[] {
  return db.column(
    `SELECT path FROM files_touched WHERE node_id IN (SELECT value FROM json_each(?))
     GROUP BY path ORDER BY count(*) DESC, path`,
    idList(nodes),
  );
}
