import { realpathSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { type Db, readDatabase } from "../../db/connection.ts";
import { type Located, locateProject, namedProject } from "../../insights/project-state/locate.ts";
import { BrainError } from "../../model/errors.ts";
import { expandHome } from "../../sources/discover.ts";
import type { Brain } from "../../store/brain.ts";
import { tryLock } from "../../store/lock.ts";
import { observePlace } from "../../store/observe-place.ts";
import type { RunContext } from "../context.ts";
import { ensureDatabase } from "../database.ts";
import { publishProjects } from "./publish.ts";

/** As `ensureDatabase`, and also picks up what was added to a brain.json. */
export async function ensureProjects(brain: Brain, context: RunContext): Promise<void> {
  await ensureDatabase(brain, context);
  const release = tryLock(brain.dir);
  try {
    if (release) await publishProjects(brain, context);
  } finally {
    release?.();
  }
}

/** The project that `wanted` names: a folder, which need not be on this machine, or a project's name. */
export function projectNamed(db: Db, wanted: string, home: string): Located {
  const named = namedProject(db, wanted);
  if (named) return named;
  const path = expandHome(wanted, home);
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  // Agents record the folder with its links resolved.
  const located = locateProject(db, observePlace(isFolder ? realpathSync(path) : resolve(path), undefined, home));
  if (isFolder || isAbsolute(path) || namedProject(db, located.project)) return located;
  throw new BrainError(
    `"${wanted}" is neither a folder nor a project of this brain.`,
    'Give --project a folder, or a name from: pi-brain query "SELECT project FROM project_brains"',
  );
}

export function findProject({ dir }: Brain, wanted: string, { home }: RunContext): Located {
  return readDatabase(dir, (db) => projectNamed(db, wanted, home));
}
