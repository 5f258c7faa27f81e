import type { ModelRun } from "../../analysis/queue/summary.ts";
import { recordProjectWork } from "../../briefing/episode-files.ts";
import { analyzesNodes } from "../../core/config/analyzer.ts";
import type { RunContext } from "../../core/context.ts";
import type { Problem } from "../../core/errors.ts";
import { storedPath } from "../../core/paths.ts";
import type { Shard } from "../../core/shard.ts";
import { oneLine, plural } from "../../core/text.ts";
import { timed } from "../../core/time.ts";
import { recordVerdicts } from "../../lessons/review/verdicts.ts";
import type { Brain } from "../../store/brain.ts";
import { Catalog } from "../../store/catalog.ts";
import { PACK_FROM } from "../../store/commit.ts";
import { type BrainStatus, brainStatus } from "../../store/repository.ts";
import type { Writer } from "../../store/writer.ts";
import { recordFirings } from "../../triggers/firings.ts";
import { type Committed, changeBrain, commitAndDerive, refresh } from "../change.ts";
import { intoBrain, intoMemory } from "./destination.ts";
import { dropDeleted, type Plan, planIngest, sourcePaths } from "./plan.ts";
import type { PoolOptions } from "./pool.ts";
import { type NodeChange, readPlanned, type Tally } from "./read.ts";

const PROJECTS_LISTED = 20;

/** A session chooses its project's name. GitHub acts on `@name`, `#1` and `[skip ci]` in a commit message. */
function harmless(project: string): string {
  return oneLine(project.replace(/[^\p{L}\p{N}~/._ -]|\/(?=issues\/|pull\/)|(?<=\bgh)-/giu, "_"), 70);
}

function counts(changes: readonly NodeChange[]): string {
  const added = changes.filter(({ isNew }) => isNew).length;
  const parts = [
    added && plural(added, "new node"),
    changes.length - added && plural(changes.length - added, "changed node"),
  ];
  return parts.filter(Boolean).join(", ");
}

function ingestMessage(changes: readonly NodeChange[]): string {
  if (changes.length === 0) return "Update the brain";
  const sessions = new Set(changes.map(({ agent, session }) => `${agent} ${session}`)).size;
  const projects = [...Map.groupBy(changes, ({ project }) => project)].sort(([, a], [, b]) => b.length - a.length);
  return [
    `Ingest ${plural(sessions, "session")}: ${counts(changes)}`,
    "",
    ...projects.slice(0, PROJECTS_LISTED).map(([project, group]) => `- ${harmless(project)}: ${counts(group)}`),
    ...(projects.length > PROJECTS_LISTED
      ? [`- and ${plural(projects.length - PROJECTS_LISTED, "more project")}`]
      : []),
  ].join("\n");
}

export interface IngestOptions extends PoolOptions {
  /** Session files and folders. With none: the config's sources, or the agents' usual folders, and the inbox. */
  paths?: readonly string[];
  dryRun?: boolean | undefined;
  shard?: Shard | undefined;
}

export interface IngestResult extends Committed {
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

function report(plan: Plan, tally: Tally): Omit<IngestResult, keyof Committed | "dry_run"> {
  const { files, skipped, badLines, failed, changes, secrets } = tally;
  const new_nodes = changes.filter(({ isNew }) => isNew).length;
  const changed_nodes = changes.length - new_nodes;
  return { looked_in: plan.lookedIn, files, skipped, bad_lines: badLines, failed, new_nodes, changed_nodes, secrets };
}

async function dryRun(
  brain: Brain,
  paths: string[],
  options: IngestOptions,
  context: RunContext,
): Promise<IngestResult> {
  const catalog = new Catalog(brain.dir);
  const plan = planIngest(brain, catalog, paths, options.shard);
  const destination = intoMemory(brain.dir, catalog);
  const tally = await readPlanned(brain, plan, destination, context, options);
  const drafts = [...destination.unwritten.values()];
  const model = analyzesNodes(brain.config.analyzer)
    ? await (await import("../analyze.ts")).estimateAfterIngest(brain, options.shard, drafts, context)
    : undefined;
  const state = { ...(await brainStatus(brain)), nodes: catalog.live().length, problems: catalog.problems };
  return { dry_run: true, ...report(plan, tally), model, ...state };
}

async function perform(
  writer: Writer,
  paths: string[],
  options: IngestOptions,
  context: RunContext,
): Promise<{ result: Omit<IngestResult, keyof BrainStatus>; written: Set<string> }> {
  const { brain } = writer;
  const plan = planIngest(brain, writer.catalog, paths, options.shard);
  const tally = await timed("read", () => readPlanned(brain, plan, intoBrain(writer), context, options));
  if (dropDeleted(plan) + plan.due.length > 0) {
    plan.states.save((path) => storedPath(path, context.home));
  }

  if (!options.shard) recordFirings(writer, context);
  // Git compresses many new files on one core while the database is filled on another. A few wait for the commit, since
  // git writes its whole index each time.
  const staging = writer.pending.length >= PACK_FROM && timed("stage", () => writer.stage());
  const steps = [staging, refresh(writer, context)] as const;
  await Promise.allSettled(steps);
  const [, indexed] = await Promise.all(steps);
  const files = new Set(writer.pending);
  const written = new Set(
    options.shard && writer.catalog.live().flatMap(({ id, file }) => (files.has(file) ? id : [])),
  );
  // One shard sees only some sessions; the next whole run writes what spans them.
  if (!options.shard) {
    await recordVerdicts(writer, context);
    await timed("episodes", () => recordProjectWork(writer, context, () => refresh(writer, context), indexed.projects));
  }
  const message = ingestMessage(tally.changes);
  const untouched = writer.pending.length === 0;
  const settled = await timed("settle", () =>
    commitAndDerive(writer, context, message, untouched ? indexed : undefined),
  );
  return { result: { dry_run: false, ...report(plan, tally), ...settled }, written };
}

/** Sessions → nodes → one commit → brain.db. What a model then adds is a second commit. */
export async function ingest(brain: Brain, options: IngestOptions, context: RunContext): Promise<IngestResult> {
  const paths = sourcePaths(brain, options.paths ?? [], context);
  if (options.dryRun) return dryRun(brain, paths, options, context);
  const { result, written } = await changeBrain(brain, context, async (writer) => {
    const { result, written } = await perform(writer, paths, options, context);
    return { result: { ...result, ...(await brainStatus(writer.brain, writer.repository)) }, written };
  });
  if (!brain.config.analyzer.backend) return result;
  const analyzed = await (await import("../analyze.ts")).analyzeAfterIngest(brain, options.shard, written, context);
  return { ...result, ...analyzed, commit: analyzed.commit ?? result.commit };
}

/** From about this many node files on, to look at all of them takes longer than the rest of one session's ingest. */
const LARGE_BRAIN = 5000;

/**
 * The ingest of one session's files, for a hook. A large brain gets all that the next session needs, and leaves the
 * deferred stages to the next command.
 */
export async function ingestSession(
  brain: Brain,
  paths: readonly string[],
  context: RunContext,
  partialFrom: number = LARGE_BRAIN,
): Promise<Omit<IngestResult, keyof BrainStatus>> {
  const { analyzer, context: settings } = brain.config;
  // A model's work is chosen from all nodes.
  if (analyzesNodes(analyzer) || (analyzer.backend && settings.refine)) return ingest(brain, { paths }, context);
  const files = sourcePaths(brain, paths, context);
  return (await changeBrain(brain, context, (writer) => perform(writer, files, {}, context), { partialFrom })).result;
}
