import { questionAbout, withReply } from "../../analyze/llm/analyze.ts";
import type { BudgetedModel } from "../../analyze/llm/budgeted-model.ts";
import type { Clip } from "../../analyze/llm/event-text.ts";
import { CONSEQUENCES, type Failure } from "../../analyze/llm/failure.ts";
import { readDatabase } from "../../db/connection.ts";
import { FAILED_ATTEMPT } from "../../model/analysis-records.ts";
import { describeProblem } from "../../model/errors.ts";
import type { Prompt } from "../../store/prompts.ts";
import type { Writer } from "../../store/writer.ts";
import type { RunContext } from "../context.ts";
import { openJobLog } from "./job-log.ts";
import type { Job } from "./jobs.ts";
import { differs, loadSubject } from "./subject.ts";

export interface Workbench {
  writer: Writer;
  context: RunContext;
  model: BudgetedModel;
  prompt: Prompt;
  /** Archives the prompt. It is asked for only once there is a result, so that a run with none commits nothing. */
  promptVersion(): string;
  clip: Clip;
}

export type JobResult = { status: "analyzed" | "waiting" } | { status: "failed"; failure: Failure; log: string };

/**
 * Asks the model about one node. Whatever comes of it is written at once, so a run that is killed loses only the calls
 * that were under way: the next command that writes commits the rest.
 */
export async function runJob(job: Job, bench: Workbench): Promise<JobResult> {
  const { writer, context, model, prompt } = bench;
  const { dir, config } = writer.brain;
  const log = openJobLog(dir, job.id, context);
  const attempt = job.failedAttempts + 1;
  log.write(`attempt ${attempt} with ${model.name} and the prompt ${prompt.hash}`);
  const loaded = readDatabase(dir, (db) => loadSubject(db, dir, writer.catalog, job.node));
  if ("problem" in loaded) {
    log.write(`not tried: ${describeProblem(loaded.problem)}`);
    return { status: "waiting" };
  }

  const subject = loaded.value;
  const question = questionAbout(subject, prompt.text, config.analyzer.digest_chars, bench.clip);
  log.write(`digest: ${question.prompt.length} characters, of ${subject.owned.size} events`);
  const answer = await model.ask({ ...question, log: log.write });
  const at = context.now().toISOString();
  if ("failure" in answer) {
    const { kind, message } = answer.failure;
    const consequence = CONSEQUENCES[kind];
    log.write(`${consequence === "stop" ? "left for a later run" : "failed"}: ${kind}: ${message}`);
    if (consequence === "stop") return { status: "waiting" };
    bench.promptVersion();
    const about = { node: job.node, job: job.id, model: model.name, prompt: prompt.hash };
    writer.addRecord(FAILED_ATTEMPT, { at, ...about, kind, message, attempt, final: consequence === "final" });
    return { status: "failed", failure: answer.failure, log: log.file };
  }

  const author = { model: model.name, promptVersion: bench.promptVersion(), at };
  const { node, decided } = withReply(subject, answer.value, author);
  const stored = differs(subject.node, node) ? writer.addNode(node) : undefined;
  for (const { decision, reasoning } of decided) log.write(`${decision}. ${reasoning}`);
  log.write(stored ? `completed: version ${stored.version}` : "completed: the node says this already");
  return { status: "analyzed" };
}
