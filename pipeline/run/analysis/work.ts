import { whyNotHere } from "../../analyze/llm/backends/access.ts";
import { modelName } from "../../model/config/analyzer.ts";
import { describeProblem } from "../../model/errors.ts";
import { createRedactor } from "../../sources/redact/index.ts";
import { archivePrompt, readPrompt } from "../../store/prompts.ts";
import type { Writer } from "../../store/writer.ts";
import type { RunContext } from "../context.ts";
import { type Job, nodesInUse } from "./jobs.ts";
import { modelFor } from "./model.ts";
import type { ModelRun } from "./queued.ts";
import { runJob, type Workbench } from "./run-job.ts";
import { emptyRun, leftAlone, runLines } from "./summary.ts";

async function workThrough(jobs: readonly Job[], bench: Workbench, run: ModelRun): Promise<void> {
  const { model, context, writer } = bench;
  const queue = jobs.values();
  let [done, broken] = [0, false];
  async function work(): Promise<void> {
    for (const job of queue) {
      if (model.stopped || broken) return;
      const result = await runJob(job, bench).catch((error: unknown) => {
        broken = true;
        throw error;
      });
      if (result.status === "analyzed") run.analyzed++;
      if (result.status === "failed") {
        run.failed.push({
          node: job.node,
          kind: result.failure.kind,
          message: result.failure.message,
          log: result.log,
        });
      }
      context.progress("Analyzing", ++done, jobs.length);
    }
  }
  // If one worker throws, the others still store what has been paid for, and do so before the lock is given up.
  const ends = await Promise.allSettled(Array.from({ length: writer.brain.config.analyzer.concurrency }, work));
  for (const end of ends) if (end.status === "rejected") throw end.reason;
}

/** Gives these jobs to the configured model, in order, as far as the caps allow. */
export async function runJobs(writer: Writer, jobs: readonly Job[], context: RunContext): Promise<ModelRun> {
  const { dir, config } = writer.brain;
  const inUse = nodesInUse(writer.catalog.live(), config.analyzer.idle_minutes, context.now());
  const due = jobs.filter(({ node }) => !inUse.has(node));
  const run = { ...emptyRun(modelName(config.analyzer)), waiting: jobs.length, in_use: jobs.length - due.length };
  const absent = whyNotHere(config.analyzer, context.env);
  if (absent) return { ...run, lines: leftAlone(run, absent) };

  const prompt = readPrompt(dir);
  const model = due.length > 0 ? await modelFor(writer.brain, context) : undefined;
  if (model && "problem" in prompt) run.stopped = { kind: "setup", message: describeProblem(prompt.problem) };
  if (model && "value" in prompt) {
    let version: string | undefined;
    const promptVersion = (): string => (version ??= archivePrompt(writer, prompt.value, context.now()));
    const { clip } = createRedactor(config.redact);
    await workThrough(due, { writer, context, model, prompt: prompt.value, promptVersion, clip }, run);
    run.waiting -= run.analyzed + run.failed.length;
    run.spent = { ...model.spent };
    run.stopped = model.stopped;
  }
  return { ...run, lines: runLines(run, model?.tariff.priced ?? true) };
}
