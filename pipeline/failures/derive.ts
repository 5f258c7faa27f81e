import type { Db } from "../db/connection.ts";
import type { Derivation } from "../db/derivation.ts";
import { explain, type Observed } from "./fix.ts";
import { occurrencesOf, SESSION } from "./occurrences.ts";

const EXAMPLE_NODES = 5;

const TROUBLED = `SELECT value FROM json_each(?)
  WHERE EXISTS (SELECT 1 FROM tool_errors WHERE node_id = value) OR EXISTS (SELECT 1 FROM signals WHERE node_id = value)`;

const MISCOUNTED = `SELECT id FROM failure_patterns p
  WHERE occurrences <> (SELECT count(*) FROM pattern_occurrences WHERE pattern_id = p.id)`;

const TOTALS = `UPDATE failure_patterns SET
  (occurrences, first_seen, last_seen, created_at, updated_at, models, tools,
    spent_calls, spent_seconds, spent_tokens, spent_cost, unpriced_tokens) = (
    SELECT count(*), min(timestamp), max(timestamp), min(timestamp), max(timestamp),
      json_group_array(DISTINCT model ORDER BY model) FILTER (WHERE model IS NOT NULL),
      json_group_array(DISTINCT tool ORDER BY tool) FILTER (WHERE tool IS NOT NULL),
      sum(spent_calls), sum(spent_seconds), sum(spent_tokens), round(sum(spent_cost), 6), sum(unpriced_tokens)
    FROM pattern_occurrences WHERE pattern_id = ?1),
  example_nodes = ?2, cause = ?3, fix = ?4, explained_by = NULL,
  actionable = NOT routine AND 1 < (
    SELECT count(DISTINCT ${SESSION}) FROM pattern_occurrences JOIN nodes n ON n.id = node_id WHERE pattern_id = ?1)
  WHERE id = ?1`;

/** The latest are enough to show the usual cause and fix, however large the brain. */
const OBSERVED = `SELECT message, o.fix FROM pattern_occurrences o JOIN tool_errors e ON e.id = o.error_id
  WHERE pattern_id = ? ORDER BY o.timestamp DESC, o.node_id DESC, e.id LIMIT 1000`;

const MODEL_STATS = `INSERT INTO model_stats
  (model, total_tokens, total_cost, unpriced_tokens, total_sessions, last_used, updated_at, quirk_count, error_count)
  SELECT model, sum(input_tokens + output_tokens + cache_read_tokens + cache_write_tokens), round(sum(u.cost), 6),
    sum(u.unpriced_tokens), count(DISTINCT session_key), max(ended_at), max(ended_at),
    (SELECT count(*) FROM model_quirks WHERE model = u.model), (SELECT count(*) FROM tool_errors WHERE model = u.model)
  FROM model_usage u JOIN nodes n ON n.id = u.node_id GROUP BY model`;

/** Gives the ids of the node's patterns. */
function addOccurrences(db: Db, nodeId: string): string[] {
  return occurrencesOf(db, nodeId).map(({ pattern, errorId, signalId, spent, ...rest }) => {
    const { id, kind, description, advice, routine } = pattern;
    db.insert("failure_patterns", { id, kind, pattern: description, learning_opportunity: advice, routine });
    db.insert("pattern_occurrences", {
      pattern_id: id,
      node_id: nodeId,
      error_id: errorId,
      signal_id: signalId,
      ...rest,
      spent_calls: spent?.calls,
      spent_seconds: spent && Math.round(spent.seconds),
      spent_tokens: spent?.tokens,
      spent_cost: typeof spent?.cost === "number" ? Number(spent.cost.toFixed(6)) : null,
      unpriced_tokens: spent?.unpricedTokens,
    });
    return id;
  });
}

function latestNodes(db: Db, patternId: string): string[] {
  const sql = "SELECT node_id FROM pattern_occurrences WHERE pattern_id = ? ORDER BY timestamp DESC, node_id DESC";
  const nodes = new Set<string>();
  for (const row of db.prepare(sql).iterate(patternId)) if (nodes.add(`${row.node_id}`).size === EXAMPLE_NODES) break;
  return [...nodes];
}

/** Fingerprints the touched nodes, and totals again the patterns that gained or lost an occurrence. */
export function derivePatterns({ db, touched }: Derivation): void {
  if (touched.size === 0) return;
  const gained = db.column<string>(TROUBLED, JSON.stringify([...touched])).flatMap((id) => addOccurrences(db, id));
  for (const id of new Set([...gained, ...db.column<string>(MISCOUNTED)])) {
    const examples = latestNodes(db, id);
    const { cause, fix } = explain(db.all<Observed>(OBSERVED, id).reverse());
    if (examples.length > 0) db.run(TOTALS, id, JSON.stringify(examples), cause, fix);
    else db.run("DELETE FROM failure_patterns WHERE id = ?", id);
  }
}

export function deriveModelStats({ db }: Derivation): void {
  db.exec(`DELETE FROM model_stats; ${MODEL_STATS}`);
}
