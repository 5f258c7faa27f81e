import { readFileSync } from "node:fs";
import { join } from "node:path";
import { serialize } from "node:v8";
import { listFiles, writeWhole } from "../core/files.ts";
import { runSiteProcess } from "./compile.ts";
import type { NodeStamps, SiteFile, SiteFiles } from "./formats/files.ts";

/** The base path that astro.config.mjs compiles the site with, so that one compilation serves any. */
const COMPILED_BASE = /\/PI_BRAIN_BASE\/?/g;

/** Each file in a part of the compiled site. The base goes into the code, before any session's text can. */
function* withBase(compiled: string, part: "client" | "server", base: string): Generator<[string, Buffer | string]> {
  const replacement = (found: string): string => (found.endsWith("/") ? base : base.slice(0, -1));
  for (const path of listFiles(compiled, part)) {
    const bytes = readFileSync(join(compiled, path));
    const isCode = /\.(?:m?js|css)$/.test(path);
    yield [path.slice(part.length + 1), isCode ? bytes.toString().replace(COMPILED_BASE, replacement) : bytes];
  }
}

export interface PagesJob {
  compiled: string;
  work: string;
  /** The published database. */
  database: string;
  base: string;
  /** It is called once the process is at work on the other pages, as only those of nodes need it. */
  stamps(): NodeStamps;
  /** What this process does while the pages are rendered. */
  meanwhile(stamps: NodeStamps): Promise<void>;
}

/**
 * Writes the assets, and has site/render.ts write the pages in a process of its own. Threads would share SQLite's lock
 * on its memory, and two that query side by side take as long as one after the other.
 */
export async function writePages(job: PagesJob, site: SiteFiles): Promise<void> {
  const { compiled, work, database, base } = job;
  for (const [file, content] of withBase(compiled, "client", base)) site.update(file, content);
  for (const [file, content] of withBase(compiled, "server", base)) writeWhole(join(work, "server", file), content);
  // A message would not leave before this process has done its own part of the build.
  const [place, stamped] = [join(work, "place"), join(work, "stamps")];
  writeWhole(place, serialize(site.place));
  const env = { PI_BRAIN_SITE_DATABASE: database };
  const args = [join(work, "server", "entry.mjs"), place, stamped];
  const [written] = await runSiteProcess(args, { cwd: work, env, ipc: true }, async (endInput) => {
    const stamps = job.stamps();
    writeWhole(stamped, serialize(stamps));
    await endInput();
    await job.meanwhile(stamps);
  });
  for (const [file, entry] of written as Map<string, SiteFile>) site.files.set(file, entry);
}
