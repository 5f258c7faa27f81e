import { analyzesNodes, modelName } from "../../core/config/analyzer.ts";
import type { Derivation } from "../../db/derivation.ts";
import { readNode } from "../../store/nodes.ts";
import { readRecords } from "../../store/records.ts";
import { deriveFeedback } from "../feedback.ts";
import { hashInVersion, promptHistory, readPrompt } from "../model/prompts.ts";
import { FAILED_ATTEMPT, type FailedAttempt } from "../records.ts";
import { attemptsByJob, isGivenUp, jobId, MAX_RETRIES, priorityOf, troubleOf } from "./jobs.ts";

const UNSEEN_NODES = `SELECT id, data_file, analyzed_by,
    EXISTS (SELECT 1 FROM activity_events WHERE node_id = n.id AND source != 'system' AND event_type != 'context_pruned')
      AS has_work,
    (SELECT count(*) FROM tool_errors WHERE node_id = n.id) AS errors,
    (SELECT count(*) FROM signals WHERE node_id = n.id AND type != 'self_recovery') AS signals,
    (SELECT count(*) FROM activity_events WHERE node_id = n.id AND intent = 'correction') AS corrections
  FROM nodes n WHERE (? OR analyzed_by IS NOT NULL) AND id NOT IN (SELECT node_id FROM analysis_state)`;

const INSERT_JOB = `INSERT INTO analysis_queue (id, type, priority, status, outdated, started_at, error, retry_count, context,
    analyzer, max_retries, node_id, session_file, segment_start, segment_end, queued_at, completed_at, result_node_id)
  SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ${MAX_RETRIES}, id, session_file, segment_start, segment_end,
    iif(?4 = 'completed', created_at, analyzed_at), iif(?4 = 'completed', analyzed_at), iif(?4 = 'completed', id)
  FROM nodes WHERE id = ?11`;

/** Any other job is kept until its node changes, which takes the row with it. */
const DELETE_STALE_JOBS = `DELETE FROM analysis_queue
  WHERE analyzer IS NOT ? OR started_at IS NOT NULL OR id IN (SELECT value FROM json_each(?))`;

const WITHOUT_JOB =
  "SELECT * FROM analysis_state WHERE has_work AND node_id NOT IN (SELECT node_id FROM analysis_queue)";

interface Unseen {
  id: string;
  data_file: string;
  analyzed_by: string | null;
  has_work: number;
  errors: number;
  signals: number;
  corrections: number;
}

interface State {
  node_id: string;
  trouble: number;
  model: string | null;
  prompt_version: string | null;
  activity: string | null;
}

/** The configured model and the prompt, with the attempts that have failed with them. */
interface Today {
  model: string;
  prompt: string;
  attempts: Map<string, FailedAttempt[]>;
}

/** Without a model, only the nodes that one once analyzed are looked at. */
function fillState({ db, brain }: Derivation, configured: boolean): void {
  if (!configured) db.exec("DELETE FROM analysis_state WHERE model IS NULL");
  for (const { id, data_file, analyzed_by, has_work, ...counts } of db.all<Unseen>(UNSEEN_NODES, configured)) {
    const loaded = analyzed_by === null ? undefined : readNode(brain.dir, data_file);
    const by = loaded && "value" in loaded ? loaded.value.metadata.analyzed_by : undefined;
    db.insert("analysis_state", {
      node_id: id,
      has_work,
      trouble: troubleOf(counts),
      model: by?.model,
      prompt_version: by?.prompt_version,
      activity: by?.activity,
      rules_version: by?.rules?.version,
    });
  }
}

function today({ brain, problems }: Derivation): Today | undefined {
  const failed = readRecords(brain.dir, FAILED_ATTEMPT);
  problems.push(...failed.problems);
  if (!analyzesNodes(brain.config.analyzer)) return undefined;
  const loaded = readPrompt(brain.dir);
  if ("problem" in loaded) problems.push(loaded.problem);
  const [model, prompt] = [modelName(brain.config.analyzer), "value" in loaded ? loaded.value.hash : ""];
  return { model, prompt, attempts: attemptsByJob(failed.records, model, prompt) };
}

function deriveQueue(derivation: Derivation): void {
  const { db, catalog } = derivation;
  const now = today(derivation);
  fillState(derivation, now !== undefined);
  const analyzer = now && `${now.model} ${now.prompt}`;
  db.run(DELETE_STALE_JOBS, analyzer, JSON.stringify([...(now?.attempts.keys() ?? [])]));
  for (const state of db.all<State>(WITHOUT_JOB)) {
    const activity = catalog.current(state.node_id)?.activity;
    const hasRead = state.activity === activity;
    if (activity === undefined || !(now || hasRead)) continue;
    const id = jobId(state.node_id, activity);
    const isReanalysis = state.model !== null;
    const isToday = !now || (state.model === now.model && hashInVersion(state.prompt_version ?? "") === now.prompt);
    const isDone = hasRead && isToday;
    const attempts = now?.attempts.get(id) ?? [];
    const failure = isDone ? undefined : attempts.at(-1);
    db.run(
      INSERT_JOB,
      id,
      isReanalysis && !isDone ? "reanalysis" : "initial",
      priorityOf(isReanalysis && !isDone, state.trouble, attempts.length),
      failure && isGivenUp(attempts) ? "failed" : hasRead ? "completed" : "pending",
      isReanalysis && !isToday,
      attempts[0]?.at,
      failure && `${failure.kind}: ${failure.message}`,
      // The first attempt is no retry, and a success after failures is one.
      Math.max(0, attempts.length - (isDone ? 0 : 1)),
      JSON.stringify({ failed_attempts: attempts.length }),
      analyzer,
      state.node_id,
    );
  }
}

function derivePromptVersions({ db, brain }: Derivation): void {
  db.exec("DELETE FROM prompt_versions");
  for (const { version, hash, day, file } of promptHistory(brain.dir)) {
    db.insert("prompt_versions", { version, content_hash: hash, created_at: `${day}T00:00:00.000Z`, file_path: file });
  }
}

export function deriveAnalyzerTables(derivation: Derivation): void {
  derivePromptVersions(derivation);
  deriveQueue(derivation);
  deriveFeedback(derivation);
}
