import { readDatabase } from "../../db/connection.ts";
import type { PublishLevel } from "../../model/config/site.ts";
import { stableId } from "../../model/ids.ts";
import type { Brain } from "../../store/brain.ts";
import { readCache, writeCache } from "../../store/cache.ts";

/** Kept in the brain and not in the site, since it may name projects that the site does not. */
const CACHE = "site-recipe";

/** How the site in the brain's own folder was last built. */
export interface Recipe {
  options: {
    base?: string | undefined;
    publish?: PublishLevel | undefined;
    project?: string | readonly string[] | undefined;
    agent?: string | readonly string[] | undefined;
  };
  state: string;
}

/** Changes with anything that brain.db is made from: the brain's files, the config and the release. */
export function databaseState({ dir }: Brain): string {
  return stableId(...readDatabase(dir, (db) => db.column<string>("SELECT value FROM brain_state ORDER BY name")));
}

export function readRecipe({ dir }: Brain): Recipe | undefined {
  return readCache(dir, CACHE, "");
}

export function writeRecipe({ dir }: Brain, { base, publish, project, agent }: Recipe["options"], state: string): void {
  writeCache(dir, CACHE, "", { options: { base, publish, project, agent }, state } satisfies Recipe);
}
