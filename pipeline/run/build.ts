import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import type { PublishLevel } from "../core/config/schema.ts";
import type { RunContext } from "../core/context.ts";
import { stampOf } from "../core/files.ts";
import { timed } from "../core/time.ts";
import { databaseFile, openSnapshot } from "../db/connection.ts";
import { compiledSite, siteVersion } from "../publish/compile.ts";
import { publishDatabase } from "../publish/database/index.ts";
import { projectOrder } from "../publish/database/projects.ts";
import { slimDatabase } from "../publish/database/slim.ts";
import { nodeStamps } from "../publish/database/stamps.ts";
import { type NodeStamps, SiteFiles } from "../publish/formats/files.ts";
import { type PublishOptions, SLIM_DATABASE } from "../publish/formats/options.ts";
import { trimLogs, type WrittenLog, writeLogs } from "../publish/logs.ts";
import { databaseState, installSite, MARKER, normalizeBase, readMarker, writeLastBuild } from "../publish/output.ts";
import { type PagesJob, writePages } from "../publish/pages.ts";
import { encryptSite, passphraseIn } from "../publish/private.ts";
import { writeSearchIndex } from "../publish/search/index.ts";
import { createBuildFolder } from "../publish/work-folder.ts";
import type { Brain } from "../store/brain.ts";
import { cleaningMark, lockSite } from "../store/site-lock.ts";
import { ensureDatabase } from "./database.ts";

export interface BuildOptions {
  out?: string | undefined;
  base?: string | undefined;
  publish?: PublishLevel | undefined;
  project?: string | readonly string[] | undefined;
  agent?: string | readonly string[] | undefined;
  /** In place of the config's `site.max_megabytes`. */
  maxBytes?: number | undefined;
}

export interface BuiltSite {
  out: string;
  base: string;
  publish: PublishLevel;
  nodes: number;
  pages: number;
  bytes: number;
  maxBytes: number;
  /** The oldest activity logs, which did not fit. */
  logsLeftOut: number;
}

export function defaultSiteFolder({ dir }: Brain): string {
  return join(dir, "_site");
}

const NO_SUMMARIES =
  'No model has written a summary of these sessions, so the site shows little more than metrics. "pi-brain reanalyze" writes them.';

function hasSummaries(database: string): boolean {
  const db = openSnapshot(database);
  try {
    return db.get("SELECT 1 FROM nodes WHERE analyzed_by IS NOT NULL") !== undefined;
  } finally {
    db.close();
  }
}

/** Writes the site's files. Those that need no template are written while Astro renders the pages. */
async function writeSite(
  job: Omit<PagesJob, "stamps" | "meanwhile">,
  site: SiteFiles,
  { timezone }: PublishOptions,
  maxBytes: number,
): Promise<WrittenLog[]> {
  const db = openSnapshot(job.database);
  let logs: WrittenLog[] = [];
  const meanwhile = async (stamps: NodeStamps): Promise<void> => {
    logs = await timed("logs", () => writeLogs(db, stamps, site, maxBytes));
    await timed("slim", () => site.write(SLIM_DATABASE, slimDatabase(job.database)));
    await timed("search", () => writeSearchIndex(db, stamps, site, { timezone, maxBytes }));
  };
  try {
    await timed("pages", () => writePages({ ...job, stamps: () => nodeStamps(db), meanwhile }, site));
    return logs;
  } finally {
    db.close();
  }
}

/**
 * Gives a reason to start again, with nothing replaced, if what the build has read no longer holds.
 * With `reuse`, it keeps the files of the earlier site that would come out the same.
 */
async function buildOnce(
  brain: Brain,
  options: BuildOptions,
  context: RunContext,
  reuse: boolean,
): Promise<BuiltSite | "cleaned" | "replaced"> {
  const cleaned = cleaningMark(brain.dir);
  const { site, timezone, projects: named } = brain.config;
  const out = resolve(options.out ?? defaultSiteFolder(brain));
  const base = normalizeBase(options.base ?? site.url ?? "/");
  const publish = options.publish ?? site.publish ?? "everything";
  const passphrase = publish === "private" ? passphraseIn(context.env) : undefined;
  const level = publish === "private" ? "everything" : publish;
  const maxBytes = options.maxBytes ?? site.max_megabytes * 1e6;
  const [projects, agents] = [[options.project ?? []].flat(), [options.agent ?? []].flat()];
  const scope = { narrowed: projects.length + agents.length > 0, byAgent: agents.length > 0 };
  const builtAt = context.now().toISOString();
  const publishing: PublishOptions = { level, ...scope, title: site.title, url: site.url, base, timezone, builtAt };
  const markerStamp = stampOf(join(out, MARKER));
  const keys = readMarker(out)?.keys;
  const earlier = new Map((reuse && !passphrase ? keys : [])?.map(([file, key, bytes]) => [file, { key, bytes }]));
  await ensureDatabase(brain, context);
  const state = databaseState(brain);

  const work = createBuildFolder();
  try {
    const database = join(work, "published.db");
    const publication = {
      publishing,
      projects,
      agents,
      aliases: Object.keys(named.aliases),
      home: context.home,
      order: projectOrder(brain.dir),
    };
    const nodes = await timed("publish", () => publishDatabase(databaseFile(brain.dir), database, publication));
    if (level === "summaries" && nodes > 0 && !hasSummaries(database)) context.say(NO_SUMMARIES);
    const compiled = await timed("compile", () => compiledSite(work, context.env));
    const place = { out, earlier, version: siteVersion() };
    const clear = new SiteFiles({ ...place, folder: join(work, "site") });
    const logs = await writeSite({ compiled, work, database, base }, clear, publishing, maxBytes);

    const logsLeftOut = trimLogs(clear, logs, clear.bytes - maxBytes);
    const built = passphrase ? new SiteFiles({ ...place, folder: join(work, "private") }) : clear;
    if (passphrase) await timed("encrypt", () => encryptSite(clear, built, { passphrase, base, url: site.url }));
    const release = await lockSite(brain.dir);
    try {
      if (cleaningMark(brain.dir) !== cleaned) return "cleaned";
      if (earlier.size > 0 && stampOf(join(out, MARKER)) !== markerStamp) return "replaced";
      await timed("install", () => installSite(built.place.folder, built.files, out, base));
      if (out === defaultSiteFolder(brain)) writeLastBuild(brain, options, state);
    } finally {
      release();
    }
    const pages = [...clear.files.keys()].filter((file) => file.endsWith(".html")).length;
    return { out, base, publish, nodes, pages, bytes: built.bytes, maxBytes, logsLeftOut };
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/** Builds the site in a work folder, from a published copy of brain.db, and only then replaces the one in `out`. */
export async function buildSite(brain: Brain, options: BuildOptions, context: RunContext): Promise<BuiltSite> {
  for (let reuse = true; ; reuse = false) {
    const built = await buildOnce(brain, options, context, reuse);
    if (typeof built === "object") return built;
    if (built === "cleaned") context.say("Something was forgotten or redacted during the build, so it starts again.");
  }
}
