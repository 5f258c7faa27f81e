import type { BrainNode } from "../../model/node.ts";
import type { Brain } from "../../store/brain.ts";
import type { Writer } from "../../store/writer.ts";
import type { RunContext } from "../context.ts";
import type { Shard } from "../shard.ts";

/** What a model did in one run, or would do. */
export interface ModelRun {
  analyzed: number;
  /** For the closing summary. */
  lines: string[];
}

/** Works through the analysis queue, if a model is configured. brain.db is up to date; the caller commits. */
export async function analyzeQueued(
  _writer: Writer,
  _context: RunContext,
  _shard?: Shard,
): Promise<ModelRun | undefined> {
  return undefined;
}

/** What `analyzeQueued` would do once these drafts were stored. Writes nothing. */
export async function estimateQueued(
  _brain: Brain,
  _drafts: readonly { node: BrainNode; log: Uint8Array }[],
  _context: RunContext,
  _shard?: Shard,
): Promise<ModelRun | undefined> {
  return undefined;
}
