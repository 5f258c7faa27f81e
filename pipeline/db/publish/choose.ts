import { UsageError } from "../../model/errors.ts";
import { isWithin, normalizeFolder, normalizeRemote } from "../../model/places.ts";
import type { Db } from "../connection.ts";
import { shortName } from "./names.ts";

export interface Choice {
  /** Names, remotes, folders, or the last part of one. Empty for all. */
  projects: readonly string[];
  agents: readonly string[];
  home?: string | undefined;
}

const LISTED = 20;

function listed(names: readonly string[]): string {
  return names.slice(0, LISTED).join(", ") + (names.length > LISTED ? ", …" : "") || "none";
}

/** A name must mean one project: a guess could publish the wrong one. */
function findProject(db: Db, wanted: string, home: string | undefined): string {
  const places = db.all<{ project: string; folder: string | null }>("SELECT DISTINCT project, folder FROM brain.nodes");
  const asFolder = normalizeFolder(wanted, home);
  const tests: ((place: (typeof places)[number]) => boolean)[] = [
    ({ project }) => project === wanted,
    ({ project, folder }) => project === normalizeRemote(wanted) || project === asFolder || folder === asFolder,
    ({ project, folder }) => shortName(project) === wanted || (folder !== null && isWithin(folder, asFolder)),
  ];
  const projectsOf = (list: typeof places): string[] => [...new Set(list.map(({ project }) => project))].sort();
  const [found, ...others] = tests.map((test) => projectsOf(places.filter(test))).find((list) => list.length > 0) ?? [];
  if (found === undefined) {
    throw new UsageError(`No project is named ${wanted}.`, `The brain's projects: ${listed(projectsOf(places))}.`);
  }
  if (others.length === 0) return found;
  throw new UsageError(`${wanted} may mean ${listed([found, ...others])}.`, "Give --project one of these in full.");
}

/** Makes the table `chosen`, of the ids of the nodes to publish. */
export function chooseNodes(db: Db, { projects, agents, home }: Choice): void {
  const known = db.column<string>("SELECT DISTINCT agent FROM brain.nodes ORDER BY 1");
  const unknown = agents.find((agent) => !known.includes(agent));
  if (unknown !== undefined) {
    throw new UsageError(`No node is from the agent ${unknown}.`, `The brain's agents: ${listed(known)}.`);
  }
  db.exec("CREATE TEMP TABLE chosen (id TEXT PRIMARY KEY)");
  db.run(
    `INSERT INTO chosen SELECT id FROM brain.nodes
     WHERE (?1 = '[]' OR project IN (SELECT value FROM json_each(?1)))
       AND (?2 = '[]' OR agent IN (SELECT value FROM json_each(?2)))`,
    JSON.stringify(projects.map((project) => findProject(db, project, home))),
    JSON.stringify(agents),
  );
}
