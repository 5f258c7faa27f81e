import type { Problem } from "../core/errors.ts";
import type { Projects } from "../projects/lookup.ts";
import type { Brain } from "../store/brain.ts";
import type { Catalog } from "../store/catalog.ts";
import type { Db } from "./connection.ts";

/**
 * What a step is given to fill the tables that depend on many nodes, or on files other than nodes.
 * Its result must depend on the tracked files alone: not on the clock, the order of rows, or what the tables held.
 */
export interface Derivation {
  /** It has the temporary tables of changes.ts. */
  db: Db;
  brain: Brain;
  catalog: Catalog;
  /** Nodes that were loaded again or removed. Their rows in tables that cascade from `nodes` are gone. */
  touched: ReadonlySet<string>;
  /** From a place or a name, an old one too, to the name that `nodes.project` has today. */
  projects: Projects;
  /** Add invalid files here. They are reported on every run until they are mended. */
  problems: Problem[];
}

export type Step = (derivation: Derivation) => void;

/**
 * The steps come in stages, and each step may read the tables of those before it. An update begins at the first stage
 * whose files have changed, so that a new report, say, does not sort every node into its project again.
 */
export const STAGES = ["nodes", "links", "lessons", "briefings", "reports"] as const;
export type Stage = (typeof STAGES)[number];

/**
 * The stages that look at the whole brain. With a partial catalog they are left to the next update, so their steps
 * cannot go by `touched` or the tables of changes.
 */
export const DEFERRED: readonly Stage[] = ["links", "lessons"];

/** The first stage that reads a tracked file. */
export function stageOf(file: string): Stage {
  if (file.startsWith("reports/")) return "reports";
  // A model's answers give sessions their titles, and failures their causes.
  return /^records\/(?:answer|tombstone)\//.test(file) ? "nodes" : "lessons";
}

/** The stages to run, given the hash of each one's files at the last update and now. */
export function dueStages(stored: ReadonlyMap<string, string>, now: Record<Stage, string>, catalog: Catalog): Stage[] {
  const stages = STAGES.filter((stage) => !(catalog.isPartial && DEFERRED.includes(stage)));
  const first = stages.findIndex((stage) => stored.get(stage) !== now[stage]);
  return first < 0 ? [] : stages.slice(first);
}
