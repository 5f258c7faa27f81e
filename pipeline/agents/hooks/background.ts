import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { recordEpisodes } from "../../briefing/episode-files.ts";
import { MISSING_TRANSCRIPT } from "../../briefing/records.ts";
import { type RunContext, runContext } from "../../core/context.ts";
import { BrainError, describeProblem, messageOf } from "../../core/errors.ts";
import { stampOf } from "../../core/files.ts";
import { expandHome } from "../../core/paths.ts";
import { plural } from "../../core/text.ts";
import { timed } from "../../core/time.ts";
import { readDatabase } from "../../db/connection.ts";
import { ProjectFilter } from "../../projects/filter.ts";
import { observePlace } from "../../projects/observe.ts";
import { redactAll } from "../../redact/index.ts";
import { changeBrain, commitAndRefresh, refresh } from "../../run/change.ts";
import { ingestSession } from "../../run/ingest/index.ts";
import { ensureProjects } from "../../run/remember.ts";
import { sourceOf } from "../../sources/agents.ts";
import { withSubagents } from "../../sources/discover.ts";
import { fileOf } from "../../sources/input/database.ts";
import { type Brain, openBrain } from "../../store/brain.ts";
import { FAILED, logHook } from "./log.ts";
import type { Payload } from "./payload.ts";

const QUIET_MS = 300;
const QUIET_TRIES = 10;

/** The file on disk may be behind when a hook fires. */
async function untilQuiet(file: string): Promise<void> {
  for (let tries = 0; tries < QUIET_TRIES; tries++) {
    const before = stampOf(file);
    await sleep(QUIET_MS);
    if (stampOf(file) === before) return;
  }
}

async function recordMissing(
  brain: Brain,
  id: string,
  { agent = "claude-code", cwd }: Payload,
  context: RunContext,
): Promise<void> {
  const seen = { ...observePlace(cwd, undefined, context.home), computer: context.computer };
  if (!new ProjectFilter(brain.config.projects, context.home).allows(seen)) return;
  const { session, place } = redactAll(brain, { session: id, place: seen });
  await changeBrain(brain, context, async (writer) => {
    await refresh(writer, context);
    const known = readDatabase(brain.dir, (db) => db.get("SELECT 1 FROM episodes WHERE session_id = ?", session));
    if (!known && !writer.catalog.isForgotten({ id: "", session, ...place })) {
      writer.addRecord(MISSING_TRANSCRIPT, { at: context.now().toISOString(), place, agent, session });
      await refresh(writer, context);
      recordEpisodes(writer);
    }
    await commitAndRefresh(writer, context, "Record a session that left no transcript");
  });
}

/** Gives a line for the log. */
async function update(brain: Brain, payload: Payload, context: RunContext): Promise<string> {
  const { session_id, transcript_path, agent, cwd = "/" } = payload;
  const given = transcript_path ?? (session_id && sourceOf(agent)?.pathOf?.(context, session_id));
  const transcript = given && resolve(cwd, expandHome(given, context.home));
  if (transcript) await timed("wait", () => untilQuiet(fileOf(transcript)));
  const stats = transcript ? statSync(fileOf(transcript), { throwIfNoEntry: false }) : undefined;
  if (transcript && stats?.isFile() && stats.size > 0) {
    const result = await ingestSession(brain, withSubagents(transcript, session_id), context);
    for (const problem of [...result.skipped, ...result.failed]) context.say(`Skipped ${describeProblem(problem)}`);
    return `${transcript} gave ${plural(result.new_nodes, "new node")}, ${result.changed_nodes} changed`;
  }
  const session = session_id ?? (transcript && basename(transcript, ".jsonl"));
  await (session ? recordMissing(brain, session, payload, context) : ensureProjects(brain, context));
  return session ? `session ${session} has no transcript` : "the brain is up to date";
}

/** The work that a hook leaves behind. Runs that start at the same moment queue at the brain's lock. */
export async function runInBackground(dir: string, payload: Payload): Promise<void> {
  const context = runContext({ say: (message) => logHook(dir, message) });
  try {
    const brain = openBrain(dir);
    const outcome = await update(brain, payload, context);
    if (brain.config.hooks.sync) {
      // Nobody is there to type a password.
      process.env.GIT_TERMINAL_PROMPT = "0";
      await (await import("../../run/sync/index.ts")).sync(brain, context);
    }
    logHook(dir, `done: ${outcome}${brain.config.hooks.sync ? "; synced" : ""}`);
  } catch (error) {
    logHook(dir, `${FAILED} ${messageOf(error)} ${error instanceof BrainError ? error.hint : ""}`);
  }
}
