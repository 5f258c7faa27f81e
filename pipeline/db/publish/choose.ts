import { UsageError } from "../../model/errors.ts";
import { chooseProject, type ProjectFolder } from "../../model/project-choice.ts";
import { listed } from "../../model/words.ts";
import type { Db } from "../connection.ts";

export interface Choice {
  /** Names, remotes, folders, or the last part of one. Empty for all. */
  projects: readonly string[];
  agents: readonly string[];
  home?: string | undefined;
}

/** Makes the table `chosen`, of the ids of the nodes to publish. */
export function chooseNodes(db: Db, { projects, agents, home }: Choice): void {
  const known = db.column<string>("SELECT DISTINCT agent FROM brain.nodes ORDER BY 1");
  const unknown = agents.find((agent) => !known.includes(agent));
  if (unknown !== undefined) {
    throw new UsageError(`No node is from the agent ${unknown}.`, `The brain's agents: ${listed(known)}.`);
  }
  const places = projects.length > 0 ? db.all<ProjectFolder>("SELECT DISTINCT project, folder FROM brain.nodes") : [];
  db.exec("CREATE TEMP TABLE chosen (id TEXT PRIMARY KEY)");
  db.run(
    `INSERT INTO chosen SELECT id FROM brain.nodes
     WHERE (?1 = '[]' OR project IN (SELECT value FROM json_each(?1)))
       AND (?2 = '[]' OR agent IN (SELECT value FROM json_each(?2)))`,
    JSON.stringify(projects.map((project) => chooseProject(places, project, home))),
    JSON.stringify(agents),
  );
}
