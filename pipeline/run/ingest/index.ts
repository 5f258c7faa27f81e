import { existsSync } from "node:fs";
import type { Problem } from "../../model/errors.ts";
import { storedPath } from "../../model/places.ts";
import { timed } from "../../model/timing.ts";
import type { Brain } from "../../store/brain.ts";
import { Catalog } from "../../store/catalog.ts";
import { writeSourceStates } from "../../store/source-cache.ts";
import { brainStatus } from "../../store/status.ts";
import type { Writer } from "../../store/writer.ts";
import { analyzeQueued, estimateQueued, type ModelRun } from "../analysis/queued.ts";
import { changeBrain, refresh, type Settled, settle } from "../change.ts";
import type { RunContext } from "../context.ts";
import { recordProjectWork } from "../projects/episodes.ts";
import { recordVerdicts } from "../review/verdicts.ts";
import type { Shard } from "../shard.ts";
import { intoBrain, intoMemory } from "./destination.ts";
import { ingestMessage } from "./message.ts";
import { type Plan, planIngest, sourcePaths } from "./plan.ts";
import type { PoolOptions } from "./pool.ts";
import { readPlanned, type Tally } from "./read.ts";

export interface IngestOptions extends PoolOptions {
  /** Session files and folders. With none: the config's sources, or the agents' usual folders, and the inbox. */
  paths?: readonly string[];
  dryRun?: boolean | undefined;
  shard?: Shard | undefined;
}

export interface IngestResult extends Settled {
  dry_run: boolean;
  looked_in: string[];
  files: Tally["files"];
  skipped: Problem[];
  bad_lines: Problem[];
  failed: Problem[];
  new_nodes: number;
  changed_nodes: number;
  /** Secrets removed from the files read, by kind. */
  secrets: Record<string, number>;
  model?: ModelRun | undefined;
}

function report(plan: Plan, tally: Tally): Omit<IngestResult, keyof Settled | "dry_run"> {
  const { files, skipped, badLines, failed, changes, secrets } = tally;
  const new_nodes = changes.filter(({ isNew }) => isNew).length;
  const changed_nodes = changes.length - new_nodes;
  return { looked_in: plan.lookedIn, files, skipped, bad_lines: badLines, failed, new_nodes, changed_nodes, secrets };
}

async function rehearse(
  brain: Brain,
  paths: string[],
  options: IngestOptions,
  context: RunContext,
): Promise<IngestResult> {
  const catalog = new Catalog(brain.dir);
  const plan = planIngest(brain, catalog, paths, options.shard);
  const destination = intoMemory(brain.dir, catalog);
  const tally = await readPlanned(brain, plan, destination, context, options);
  const model = await estimateQueued(brain, [...destination.unwritten.values()], context, options.shard);
  const state = { ...(await brainStatus(brain)), nodes: catalog.live().length, problems: catalog.problems };
  return { dry_run: true, ...report(plan, tally), model, ...state };
}

async function perform(
  writer: Writer,
  paths: string[],
  options: IngestOptions,
  context: RunContext,
): Promise<IngestResult> {
  const { brain } = writer;
  const plan = planIngest(brain, writer.catalog, paths, options.shard);
  const tally = await timed("read", () => readPlanned(brain, plan, intoBrain(writer), context, options));
  const gone = [...plan.states].filter(([path, { logs }]) => logs.length === 0 && !existsSync(path));
  for (const [path] of gone) plan.states.delete(path);
  if (plan.due.length + gone.length > 0) {
    writeSourceStates(brain.dir, plan.setting, plan.states, (path) => storedPath(path, context.home));
  }

  // Git compresses the new files on one core while the database is filled on another.
  const steps = [timed("stage", () => writer.stage()), refresh(writer, context)] as const;
  await Promise.allSettled(steps);
  const [, indexed] = await Promise.all(steps);
  const model = await analyzeQueued(writer, context, options.shard);
  // One shard sees only some sessions; the next whole run writes what spans them.
  if (!options.shard) {
    await recordVerdicts(writer, context);
    await timed("episodes", () => recordProjectWork(writer, context));
  }
  const message = ingestMessage(tally.changes, model?.analyzed ?? 0);
  const untouched = !model && writer.pending.length === 0;
  const settled = await timed("settle", () => settle(writer, context, message, untouched ? indexed : undefined));
  return { dry_run: false, ...report(plan, tally), model, ...settled };
}

/** Sessions → nodes → one commit → brain.db. */
export async function ingest(brain: Brain, options: IngestOptions, context: RunContext): Promise<IngestResult> {
  const paths = sourcePaths(brain, options.paths ?? [], context);
  if (options.dryRun) return rehearse(brain, paths, options, context);
  return changeBrain(brain, context, (writer) => perform(writer, paths, options, context));
}
