import type { FailureKind } from "../../analyze/llm/failure.ts";
import { ASSUMED_PRICE, dollars } from "../../analyze/llm/tariff.ts";
import { plural } from "../../model/words.ts";
import type { ModelRun } from "./queued.ts";

const FAILURES_LISTED = 5;

const NEXT_STEPS: Partial<Record<FailureKind, string>> = {
  auth: "Check the key or the login",
  billing: "Check the account's credit and limits",
  setup: "Correct that and run this again",
  unreachable: "Check that the server is up, and analyzer.base_url",
  rate_limit: "Run this again later, or lower analyzer.concurrency",
  budget: "Run this again to go on, or raise the cap",
  failing: "The logs in logs/analysis have the details",
};

export function emptyRun(model: string): ModelRun {
  const spent = { calls: 0, input_tokens: 0, output_tokens: 0, cost: 0 };
  return { model, analyzed: 0, failed: [], waiting: 0, in_use: 0, spent, lines: [] };
}

export function spending({ spent }: Pick<ModelRun, "spent">): string {
  const tokens = `${plural(spent.input_tokens, "token")} in and ${spent.output_tokens.toLocaleString("en-US")} out`;
  return `${plural(spent.calls, "call")}, ${tokens}, ${dollars(spent.cost)}`;
}

export function unpricedLine(model: string): string {
  const { input, output } = ASSUMED_PRICE;
  return `No price is known for ${model}, so $${input} in and $${output} out per million tokens are assumed; "prices" in config.yaml sets the real one.`;
}

export function inUseLines({ in_use }: ModelRun): string[] {
  return in_use > 0 ? [`Waiting until their sessions are idle: ${plural(in_use, "node")}.`] : [];
}

/** For a machine that makes no calls. */
export function leftAlone({ model, waiting }: ModelRun, reason: string): string[] {
  return waiting > 0 ? [`Left in the queue for ${model}, because ${reason}: ${plural(waiting, "node")}.`] : [];
}

export function runLines(run: ModelRun, priced: boolean): string[] {
  const { model, analyzed, failed, stopped, spent } = run;
  const lines = spent.calls > 0 ? [`${model} analyzed ${plural(analyzed, "node")}: ${spending(run)}.`] : [];
  if (!priced && (spent.cost > 0 || stopped?.kind === "budget")) lines.push(unpricedLine(model));
  for (const { node, message, log } of failed.slice(0, FAILURES_LISTED)) {
    lines.push(`Not analyzed, ${node}: ${message} (${log})`);
  }
  if (failed.length > FAILURES_LISTED)
    lines.push(`Not analyzed: ${failed.length - FAILURES_LISTED} more; --json lists them all.`);
  if (stopped) {
    const left = plural(run.waiting - run.in_use, "node");
    lines.push(`Calls stopped with ${left} to go: ${stopped.message.replace(/\.$/, "")}. ${NEXT_STEPS[stopped.kind]}.`);
  }
  return [...lines, ...inUseLines(run)];
}
