import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { BrainError, codeOf, messageOf, type Problem } from "../core/errors.ts";
import { listFiles, stampOf } from "../core/files.ts";
import { contentHash } from "../core/ids.ts";
import { packageVersion } from "../core/package.ts";
import type { Brain } from "../store/brain.ts";
import { readCache, scratchFolder, writeCache } from "../store/cache.ts";
import type { Catalog } from "../store/catalog.ts";
import { readSkipped } from "../store/source-states.ts";
import { Db, databaseFile, loadMigrations, migrate, readDatabase, readState, schemaVersion } from "./connection.ts";
import { dueStages, type Stage, stageOf } from "./derivation.ts";
import type { Filling } from "./fill.ts";

export interface UpdateOptions {
  /** Start from an empty database, whatever the present one holds. */
  rebuild?: boolean;
  steps: Filling["steps"];
  onProgress?: Filling["onProgress"];
}

export interface UpdateResult {
  /** False when the database was up to date already. */
  changed: boolean;
  nodes: number;
  /** Those that gained or lost a node. */
  projects: string[];
  /** The brain's invalid files. The rest is loaded. */
  problems: Problem[];
}

/** The tracked files other than nodes and logs that tables are derived from. */
const OTHER_INPUTS = { records: ".json", lessons: "", reports: ".md", prompts: ".md" };

/** The stamp of brain.db when we last closed it. Any other stamp means that it may be damaged or altered. */
const STAMP_CACHE = "database";

/** Throws if brain.db is from a newer release, whose tables an older one would otherwise keep taking away. */
export function assertKnownSchema(dir: string): void {
  const known = loadMigrations().at(-1)?.version ?? 0;
  const newerVersion = (db: Db): number | undefined =>
    schemaVersion(db) > known && db.column("PRAGMA quick_check(1)")[0] === "ok" ? schemaVersion(db) : undefined;
  let version: number | undefined;
  try {
    if (existsSync(databaseFile(dir))) version = readDatabase(dir, newerVersion);
  } catch {
    // A damaged database is rebuilt.
  }
  if (version === undefined) return;
  throw new BrainError(
    `${databaseFile(dir)} has schema version ${version}, from a newer release of pi-brain.`,
    'Upgrade pi-brain, or run "pi-brain rebuild" to make the database anew with this release. Nothing was changed.',
  );
}

/** Without the time of the last change of status, which a copy from a workflow's cache does not keep. */
function databaseStamp(dir: string): string {
  const stats = statSync(databaseFile(dir), { throwIfNoEntry: false });
  return `${stats?.size} ${stats?.mtimeMs}`;
}

function storedState(dir: string): Map<string, string> {
  if (readCache(dir, STAMP_CACHE, "") !== databaseStamp(dir)) return new Map();
  try {
    return readDatabase(dir, readState);
  } catch {
    return new Map();
  }
}

async function fillFile(file: string, filling: Filling, fresh: boolean): Promise<string[]> {
  const { fill } = await import("./fill.ts");
  const db = new Db(file);
  try {
    // A fresh file is thrown away if anything fails, so it needs no journal on disk.
    db.exec(fresh ? "PRAGMA page_size = 8192; PRAGMA journal_mode = MEMORY" : "PRAGMA synchronous = NORMAL");
    if (fresh) {
      migrate(db);
      // Foreign keys are there to remove a reloaded node's rows, and a fresh file has none.
      db.exec("PRAGMA foreign_keys = OFF");
    }
    const projects = await fill(db, filling);
    db.exec(fresh ? "PRAGMA journal_mode = WAL" : "PRAGMA wal_checkpoint(TRUNCATE)");
    return projects;
  } finally {
    db.close();
  }
}

async function rebuild(filling: Filling): Promise<string[]> {
  const { dir } = filling.brain;
  const temporary = join(scratchFolder(dir), "brain.db");
  try {
    const projects = await fillFile(temporary, filling, true);
    // SQLite would apply the old file's write-ahead log to the new one.
    for (const ending of ["-wal", "-shm"]) rmSync(databaseFile(dir) + ending, { force: true });
    renameSync(temporary, databaseFile(dir));
    return projects;
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Makes brain.db agree with the brain's files, doing as little as it can. The caller holds the brain's lock. */
export async function updateDatabase(brain: Brain, catalog: Catalog, options: UpdateOptions): Promise<UpdateResult> {
  const { dir, config } = brain;
  const skipped = readSkipped(dir);
  const others = Object.entries(OTHER_INPUTS).flatMap(([folder, ending]) => listFiles(dir, folder, ending));
  const hashOf = (...values: unknown[]): string => contentHash(JSON.stringify(values));
  const stampsOf = (stage: Stage): string[] =>
    others.filter((file) => stageOf(file) === stage).map((file) => file + stampOf(join(dir, file)));
  const release = hashOf(packageVersion(), loadMigrations(), config.prices);
  const settings = hashOf(config, stampsOf("nodes"));
  const ofLessons = stampsOf("lessons");
  // A session adds firings, which no briefing shows.
  const briefings = hashOf(ofLessons.filter((stamp) => !stamp.startsWith("records/firings/")));

  const stored = options.rebuild ? new Map() : storedState(dir);
  // A partial catalog will do only where the nodes that it has added are all that is new.
  const before = Object.entries({ release, settings, briefings, catalog: catalog.savedDigest });
  if (catalog.isPartial && before.some(([name, value]) => stored.get(name) !== value)) catalog.readAll();
  const nodes = hashOf(settings, catalog.digest);
  // Every update passes the last stage, and then lists these files.
  const reports = hashOf(stampsOf("reports"), catalog.problems, skipped);
  const stages = { nodes, links: nodes, lessons: hashOf(ofLessons), briefings, reports };
  const state = { release, settings, catalog: catalog.digest, ...stages };
  const filling = { brain, catalog, skipped, state, steps: options.steps, onProgress: options.onProgress };

  const changed = stored.get("release") !== release || dueStages(stored, state, catalog).length > 0;
  let projects: string[] = [];
  if (stored.get("release") !== release) projects = await rebuild(filling);
  else if (changed) {
    projects = await fillFile(databaseFile(dir), filling, false).catch((error: unknown) => {
      if (codeOf(error) !== "ERR_SQLITE_ERROR" || !/malformed|corrupt|not a database/.test(messageOf(error)))
        throw error;
      catalog.readAll();
      return rebuild(filling);
    });
  }
  if (changed) writeCache(dir, STAMP_CACHE, "", databaseStamp(dir));
  catalog.save();
  return readDatabase(dir, (db) => ({
    changed,
    projects,
    nodes: db.column<number>("SELECT count(*) FROM nodes")[0] ?? 0,
    problems: JSON.parse(db.column<string>("SELECT value FROM brain_state WHERE name = 'problems'")[0] ?? "[]"),
  }));
}
