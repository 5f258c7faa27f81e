import type { Db } from "../db/connection.ts";
import type { Derivation } from "../db/derivation.ts";
import { commitsOf, pullRequestsOf } from "./results.ts";

const SUBAGENTS = `SELECT session, parent FROM (SELECT session, id, coalesce(
    (SELECT session FROM loaded_nodes WHERE thread = s.parent_thread ORDER BY stamp DESC LIMIT 1), parent_thread) AS parent
  FROM loaded_nodes s INDEXED BY idx_loaded_nodes_subagents WHERE parent_thread IS NOT NULL) WHERE parent != session ORDER BY id`;

/**
 * The one definition of a session: the agent's id for it, or its file where it has none. Some agents give a subagent
 * an id of its own, and it then has the key of the conversation that started it, however deep it is.
 */
function assignKeys(db: Db): void {
  const subagents = db.all<{ session: string; parent: string }>(SUBAGENTS);
  const parentOf = new Map(subagents.map(({ session, parent }) => [session, parent]));
  db.exec(`UPDATE nodes SET session_key = coalesce(session_id, session_file)
    WHERE session_key IS NULL OR session_key IN changed_sessions AND session_key != session_id`);
  for (const [session, parent] of parentOf) {
    const ancestors = new Set([parent]);
    for (const ancestor of ancestors) ancestors.add(parentOf.get(ancestor) ?? ancestor);
    const key = [...ancestors].at(-1);
    db.run("UPDATE nodes SET session_key = ?1 WHERE session_id = ?2 AND session_key != ?1", key, session);
  }
}

/** The title of its pull request, else of its first node. A title of one or two words, such as a file's, names no work. */
const TITLE = `coalesce(
  (SELECT title FROM session_pull_requests WHERE session_key = sessions.id AND title IS NOT NULL
    ORDER BY timestamp, url LIMIT 1),
  (SELECT title FROM nodes WHERE session_key = sessions.id
    ORDER BY subagent IS NOT NULL, title NOT LIKE '% % %', timestamp, id LIMIT 1))`;

/** Makes a row for each session that has none, or for those in a table of keys, from the rows of its nodes. */
export function addMissingSessions(db: Db, keys?: string): void {
  db.exec(`INSERT INTO sessions (id, first_node_id, agent, project, person, computer, started_at, ended_at,
      git_branch, nodes, tokens_used, cost, unpriced_tokens)
    SELECT s.key, n.id, n.agent, n.project, n.person, n.computer, s.started, s.ended,
      n.git_branch, s.nodes, s.tokens, s.cost, s.unpriced
    FROM (SELECT session_key AS key, min(timestamp) AS started, max(ended_at) AS ended, count(*) AS nodes,
        sum(tokens_used) AS tokens, round(sum(cost), 9) AS cost, sum(unpriced_tokens) AS unpriced
      FROM nodes WHERE session_key ${keys ? `IN ${keys}` : "NOT IN (SELECT id FROM sessions)"} GROUP BY session_key) s
    JOIN nodes n ON n.id =
      (SELECT id FROM nodes WHERE session_key = s.key ORDER BY subagent IS NOT NULL, timestamp, id LIMIT 1)`);
  db.exec(`UPDATE sessions SET title = ${TITLE} WHERE ${keys ? `id IN ${keys}` : "title IS NULL"}`);
}

const SUCCEEDED = `SELECT node_id, seq, timestamp, payload FROM activity_events
  WHERE node_id IN (SELECT value FROM json_each(?)) AND status = 'completed' AND stopped IS NULL
    AND (action = 'shell' OR tool GLOB '*_request')`;

function addResults(db: Db, nodes: ReadonlySet<string>): void {
  type Call = { node_id: string; seq: number; timestamp: string; payload: string };
  for (const { payload, ...call } of db.all<Call>(SUCCEEDED, JSON.stringify([...nodes]))) {
    const [made, where] = [JSON.parse(payload), { session_key: "", ...call }];
    for (const commit of commitsOf(made)) db.insert("session_commits", { ...where, ...commit });
    for (const { branch, ...request } of pullRequestsOf(made)) {
      db.insert("session_pull_requests", { ...where, ...request, named_branch: branch });
    }
  }
  for (const table of ["session_commits", "session_pull_requests"]) {
    db.exec(`UPDATE ${table} AS t SET session_key = n.session_key
      FROM nodes n WHERE n.id = t.node_id AND n.session_key IN changed_sessions AND t.session_key != n.session_key`);
  }
  db.exec(`UPDATE session_pull_requests AS p SET branch = coalesce(named_branch, (SELECT branch FROM session_commits
    WHERE session_key = p.session_key AND timestamp <= p.timestamp ORDER BY timestamp DESC, seq DESC, hash LIMIT 1))
    WHERE session_key IN changed_sessions`);
}

export function deriveSessions({ db, touched }: Derivation): void {
  assignKeys(db);
  addResults(db, touched);
  db.exec("DELETE FROM sessions WHERE id IN changed_sessions");
  addMissingSessions(db, "changed_sessions");
}
