import type { Spent } from "../../analyze/llm/budget.ts";
import type { Failure } from "../../analyze/llm/failure.ts";
import type { BrainNode } from "../../model/node.ts";
import type { Brain } from "../../store/brain.ts";
import type { Writer } from "../../store/writer.ts";
import type { RunContext } from "../context.ts";
import type { Shard } from "../shard.ts";

/** What a model did in one run, or would do. */
export interface ModelRun {
  model: string;
  analyzed: number;
  failed: { node: string; kind: string; message: string; log: string }[];
  /** Jobs that a later run will take: those that were not tried, and of them, those whose session is still in use. */
  waiting: number;
  in_use: number;
  spent: Spent;
  /** Why the calls ended before the jobs did. */
  stopped?: Failure | undefined;
  /** For the closing summary. */
  lines: string[];
}

export interface UnwrittenNode {
  node: BrainNode;
  log: Uint8Array;
}

/** Works through the analysis queue, if a model is configured. brain.db is up to date; the caller commits. */
export async function analyzeQueued(writer: Writer, context: RunContext, shard?: Shard): Promise<ModelRun | undefined> {
  if (!writer.brain.config.analyzer.backend) return undefined;
  return (await import("./pending.ts")).analyzePending(writer, context, shard);
}

/** What `analyzeQueued` would do once these drafts were stored. Writes nothing. */
export async function estimateQueued(
  brain: Brain,
  drafts: readonly UnwrittenNode[],
  context: RunContext,
  shard?: Shard,
): Promise<ModelRun | undefined> {
  if (!brain.config.analyzer.backend) return undefined;
  return (await import("./rehearse.ts")).rehearsePending(brain, drafts, context, shard);
}
