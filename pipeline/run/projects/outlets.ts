import { existsSync, lstatSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Db } from "../../db/connection.ts";
import { locateProject } from "../../insights/project-state/locate.ts";
import type { Place } from "../../model/project.ts";
import { projectFolder } from "../../model/project-files.ts";
import { expandHome } from "../../sources/discover.ts";
import type { Brain } from "../../store/brain.ts";
import { observePlace } from "../../store/observe-place.ts";
import type { RunContext } from "../context.ts";

export const MIRROR = ".claude/voyager";

/** A folder that holds a project's brain.json: in the brain, or a mirror in the project itself. */
export interface Outlet {
  folder: string;
  /** Absent for a folder whose project has been renamed or forgotten. */
  project?: string;
  place?: Place;
  isMirror?: boolean;
}

/** A cloned repository could hold a link that leads the mirror's files anywhere. */
export function linkOnWayToMirror(projectDir: string): string | undefined {
  const paths = [".claude", MIRROR, `${MIRROR}/episodes`].map((part) => join(projectDir, part));
  return paths.find((path) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false);
}

function mirrors(db: Db, { config }: Brain, { home, say }: RunContext): Outlet[] {
  const folders = config.context.mirror.map((folder) => expandHome(folder, home)).filter(existsSync);
  return [...new Set(folders.map((folder) => realpathSync(folder)))].flatMap((folder) => {
    const link = linkOnWayToMirror(folder);
    if (!link)
      return {
        folder: join(folder, MIRROR),
        isMirror: true,
        ...locateProject(db, observePlace(folder, undefined, home)),
      };
    say(`Not mirrored: ${link} is a link or a file. Make it a folder, or take the project out of context.mirror.`);
    return [];
  });
}

export function outletsOf(db: Db, brain: Brain, context: RunContext): Outlet[] {
  const rows = db.all<{ project: string; place: string }>("SELECT project, place FROM project_brains");
  const current = rows.map(({ project, place }) => {
    return { folder: join(brain.dir, projectFolder(project)), project, place: JSON.parse(place) };
  });
  const wanted = new Set(current.map(({ folder }) => folder));
  const projects = join(brain.dir, "projects");
  const entries = existsSync(projects) ? readdirSync(projects, { withFileTypes: true }) : [];
  const pathsOf = (list: typeof entries): string[] => list.map(({ name }) => join(projects, name));
  const links = new Set(pathsOf(entries.filter((entry) => !entry.isDirectory())));
  const former = pathsOf(entries.filter((entry) => entry.isDirectory() && /-[0-9a-f]{8}$/.test(entry.name)));
  return [
    ...current.filter(({ folder }) => !links.has(folder)),
    ...former.filter((folder) => !wanted.has(folder)).map((folder) => ({ folder })),
    ...mirrors(db, brain, context),
  ];
}
