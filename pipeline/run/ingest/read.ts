import type { RunContext } from "../../core/context.ts";
import type { Problem } from "../../core/errors.ts";
import { personOf } from "../../sessions/person.ts";
import type { Brain } from "../../store/brain.ts";
import type { Destination } from "./destination.ts";
import { warnOfFilter } from "./filter-warnings.ts";
import type { Plan } from "./plan.ts";
import { type PoolOptions, processFiles } from "./pool.ts";

export interface NodeChange {
  id: string;
  isNew: boolean;
  agent: string;
  session: string | undefined;
  project: string;
}

export interface Tally {
  files: { found: number; read: number; unchanged: number; excluded: number };
  /** Whole files that gave nothing, in this run or, if unchanged, in an earlier one. */
  skipped: Problem[];
  /** Lines that were skipped in the files read. */
  badLines: Problem[];
  /** Files on which a worker crashed twice. They are tried again by the next run. */
  failed: Problem[];
  changes: NodeChange[];
  secrets: Record<string, number>;
}

/** Reads the files that are due and stores what is new. `plan.states` is brought up to date. */
export async function readPlanned(
  { dir, config }: Brain,
  plan: Plan,
  destination: Destination,
  context: RunContext,
  pool: PoolOptions,
): Promise<Tally> {
  const { due, unchanged, states } = plan;
  const files = { found: due.length + unchanged.length, read: 0, unchanged: 0, excluded: 0 };
  const tally: Tally = { files, skipped: [...plan.problems], badLines: [], failed: [], changes: [], secrets: {} };
  for (const { path } of unchanged) {
    const reason = states.get(path)?.skipped;
    if (reason) tally.skipped.push({ file: path, reason });
    else files.unchanged++;
  }
  const warn = (): void => warnOfFilter({ dir, config }, plan, destination.catalog, context);
  if (due.length === 0) {
    warn();
    return tally;
  }

  // It brings the rules with it, which a run with nothing new need not load.
  const { applyThread } = await import("./apply.ts");
  const changes = new Map<string, NodeChange>();
  const person = await personOf({ dir, config }, context);
  const common = {
    dir,
    config,
    home: context.home,
    computer: context.computer,
    person,
    now: context.now().toISOString(),
  };
  let done = 0;
  for await (const processed of processFiles(due, common, pool)) {
    context.progress("Reading", ++done, due.length);
    const { path, stamp } = processed.file;
    if ("crashed" in processed) {
      tally.failed.push({ file: path, reason: `could not be processed: ${processed.crashed}` });
      continue;
    }
    const { threads, skipped, excluded, problems, secrets } = processed.result;
    const applied = threads.map((drafts) => applyThread(destination, drafts));
    for (const { source } of applied.flatMap(({ refused }) => refused)) {
      problems.push({
        file: path,
        line: source.segment.start_line,
        reason: "this part of the session is too large to store",
      });
    }
    for (const { node, isNew } of applied.flatMap(({ written }) => written)) {
      const { id, source, classification } = node;
      const change = { id, isNew, agent: source.agent, session: source.session_id, project: classification.project };
      if (!changes.has(id)) changes.set(id, change);
    }
    for (const [kind, count] of Object.entries(secrets)) tally.secrets[kind] = (tally.secrets[kind] ?? 0) + count;
    if (skipped) tally.skipped.push({ file: path, reason: skipped });
    else {
      files[excluded && threads.length === 0 ? "excluded" : "read"]++;
      tally.badLines.push(...problems);
    }
    // A file that could not be read may be readable next time without having changed.
    if (skipped?.startsWith("unreadable")) continue;
    states.set(path, {
      stamp,
      logs: applied.flatMap(({ logs }) => logs),
      excludedBy: excluded ? plan.filter : undefined,
      exclusions: excluded,
      forgottenBy: applied.some(({ forgotten }) => forgotten) ? plan.tombstones : undefined,
      skipped,
      problems,
    });
  }
  warn();
  return { ...tally, changes: [...changes.values()] };
}
