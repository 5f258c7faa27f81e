import type { Problem } from "../core/errors.ts";
import { timed } from "../core/time.ts";
import { DELETE_RECORDED_PLACES, readProjects } from "../projects/tables.ts";
import type { Brain } from "../store/brain.ts";
import type { Catalog } from "../store/catalog.ts";
import { watchChanges } from "./changes.ts";
import { type Db, readState } from "./connection.ts";
import { DEFERRED, dueStages, STAGES, type Stage, type Step } from "./derivation.ts";
import { loadNodes } from "./load/index.ts";
import { deriveProjects } from "./projects.ts";

export interface Filling {
  brain: Brain;
  catalog: Catalog;
  /** What ingest passed over on this machine. */
  skipped: readonly Problem[];
  /** Stored in `brain_state`, to tell next time what has changed: hashes of the release and of files. */
  state: Record<"release" | "settings" | "catalog" | Stage, string>;
  /** The features' steps. They are loaded only when there is something to fill. */
  steps: () => Promise<Partial<Record<Stage, readonly Step[]>>>;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

async function fillNodes(db: Db, { brain, catalog, onProgress }: Filling): Promise<Set<string>> {
  const touched = await timed("load", () => loadNodes(db, brain, catalog, onProgress));
  await timed("projects", () => deriveProjects(db, brain.config.projects.aliases));
  return touched;
}

/**
 * Makes the database agree with the files, in one transaction, and gives the projects that gained or lost a node.
 * A rebuild is this, run on an empty database.
 */
export async function fill(db: Db, filling: Filling): Promise<string[]> {
  const { brain, catalog, skipped, state } = filling;
  db.exec("PRAGMA cache_size = -65536; PRAGMA temp_store = MEMORY; BEGIN IMMEDIATE; PRAGMA defer_foreign_keys = ON");
  watchChanges(db);
  const stored = readState(db);
  const due = dueStages(stored, state, catalog);
  // A model's answer may have given any session its title.
  if (stored.get("settings") !== state.settings) db.exec("INSERT INTO changed_sessions SELECT id FROM sessions");
  const touched = due.includes("nodes") ? await fillNodes(db, filling) : new Set<string>();
  // That stage stores them anew.
  if (due.includes("briefings")) db.exec(DELETE_RECORDED_PLACES);
  const projects = readProjects(db);
  const ofLogs = db.column<string>("SELECT problem FROM loaded_nodes WHERE problem IS NOT NULL ORDER BY id");
  const problems = [...catalog.problems, ...ofLogs.map((json): Problem => JSON.parse(json))];
  const steps = await filling.steps();
  for (const stage of STAGES) {
    if (due.includes(stage)) {
      const derivation = { db, brain, catalog, touched, projects, problems: [] };
      for (const step of steps[stage] ?? []) await timed(step.name, () => step(derivation));
      stored.set(`problems of ${stage}`, JSON.stringify(derivation.problems));
    }
    problems.push(...JSON.parse(stored.get(`problems of ${stage}`) ?? "[]"));
  }

  db.exec("DELETE FROM skipped_files");
  for (const { file, line, reason } of [...problems, ...skipped]) db.insert("skipped_files", { file, line, reason });
  const deferred = catalog.isPartial ? DEFERRED.map((stage) => [stage, ""]) : [];
  for (const [name, value] of [
    ...stored,
    ...Object.entries(state),
    ...deferred,
    ["problems", JSON.stringify(problems)],
  ]) {
    db.run("REPLACE INTO brain_state VALUES (?, ?)", name, value);
  }
  db.exec("COMMIT");
  return db.column("SELECT name FROM changed_projects");
}
