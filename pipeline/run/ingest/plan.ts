import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Config } from "../../core/config/schema.ts";
import type { RunContext } from "../../core/context.ts";
import type { Problem } from "../../core/errors.ts";
import { listFiles } from "../../core/files.ts";
import { READER_VERSION } from "../../core/format.ts";
import { contentHash } from "../../core/ids.ts";
import { expandHome } from "../../core/paths.ts";
import { inShard, type Shard } from "../../core/shard.ts";
import { assertExist, findSessionFiles, type SourceFile, sessionName, usualLocations } from "../../sources/discover.ts";
import type { Brain } from "../../store/brain.ts";
import type { Catalog } from "../../store/catalog.ts";
import { SourceStates } from "../../store/source-states.ts";

export interface Plan {
  lookedIn: string[];
  /** Files that are new or have changed since they were last read. */
  due: SourceFile[];
  unchanged: SourceFile[];
  /** Paths that could not be listed. */
  problems: Problem[];
  states: SourceStates;
  /** Hashes of the config's filter and of the tombstones. A change makes only the files due that they cut short. */
  filter: string;
  tombstones: string;
}

/** The paths given, which must exist; or else the config's sources or the agents' usual folders, and the inbox. */
export function sourcePaths({ dir, config }: Brain, given: readonly string[], { env, home }: RunContext): string[] {
  assertExist(given);
  if (given.length > 0) return given.map((path) => resolve(path));
  const configured = config.sources?.map((path) => resolve(dir, expandHome(path, home)));
  return [...new Set([...(configured ?? usualLocations({ env, home })), join(dir, "sessions")])];
}

/** What decides how every file is read. A change makes them all due. */
function settingOf({ activity }: Config): string {
  return JSON.stringify([READER_VERSION, activity]);
}

/** Aliases are applied at rebuild. They matter to an ingest only where `include` or `exclude` names one. */
function filterOf({ include, exclude, aliases }: Config["projects"]): string {
  const named = [...include, ...exclude].some((pattern) => Object.hasOwn(aliases, pattern));
  return contentHash(JSON.stringify([include, exclude, named && aliases]));
}

/** Looks only at the sessions under `lookedIn`, so that the ingest of one does not slow down as others pile up. */
export function planIngest(
  { dir, config }: Brain,
  catalog: Catalog,
  lookedIn: string[],
  shard: Shard | undefined,
): Plan {
  const ownFolders = ["activity", "logs", ".cache", "_site"].map((name) => join(dir, name));
  const { files, problems } = findSessionFiles(lookedIn, ownFolders);
  const tombstones = contentHash(listFiles(dir, "records/tombstone").join());
  const filter = filterOf(config.projects);
  const only = catalog.isPartial ? files.map(({ path }) => path) : undefined;
  const states = new SourceStates(dir, settingOf(config), only);
  const isUnchanged = ({ path, stamp }: SourceFile): boolean => {
    const state = states.get(path);
    if (state?.stamp !== stamp) return false;
    const { excludedBy = filter, forgottenBy = tombstones } = state;
    const isStored = (log: string): boolean => catalog.holdsLog(log);
    return excludedBy === filter && forgottenBy === tombstones && state.logs.every(isStored);
  };
  const mine = shard ? files.filter(({ path }) => inShard(sessionName(path), shard)) : files;
  const { due = [], unchanged = [] } = Object.groupBy(mine, (file) => (isUnchanged(file) ? "unchanged" : "due"));
  return { lookedIn, due, unchanged, problems, states, filter, tombstones };
}

/** The states that may outlive a `forget`: of files whose logs are all still stored, and which quote nothing. */
export function storedStates({ dir, config }: Brain): SourceStates {
  const states = new SourceStates(dir, settingOf(config));
  for (const [path, { logs, problems = [] }] of states) {
    if (logs.length === 0 || problems.length > 0 || !logs.every((log) => existsSync(join(dir, log))))
      states.delete(path);
  }
  return states;
}

/** Drops the states of deleted files that had given nothing, so that they are no longer reported. Returns how many. */
export function dropDeleted({ lookedIn, due, unchanged, states }: Plan): number {
  const found = new Set([...due, ...unchanged].map(({ path }) => path));
  const deleted = [...states].filter(
    ([path, { logs }]) =>
      logs.length === 0 && !found.has(path) && lookedIn.some((folder) => path.startsWith(folder)) && !existsSync(path),
  );
  for (const [path] of deleted) states.delete(path);
  return deleted.length;
}
