import { randomUUID } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { BrainError, codeOf } from "../core/errors.ts";
import { listFiles } from "../core/files.ts";
import { contentHash, stableId } from "../core/ids.ts";
import { PACKAGE_ROOT } from "../core/package.ts";

/** The site, and the parts of the pipeline that it reaches. */
function sourceFiles(): string[] {
  const folders = ["site", "pipeline/core", "pipeline/db", "pipeline/publish"];
  return ["astro.config.mjs", ...folders.flatMap((folder) => listFiles(PACKAGE_ROOT, folder))];
}

function packagesIn(modules: string): string[] {
  const names = existsSync(modules) ? readdirSync(modules).filter((name) => !name.startsWith(".")) : [];
  return names.flatMap((name) =>
    name.startsWith("@") ? readdirSync(join(modules, name)).map((inner) => join(name, inner)) : name,
  );
}

/** Links each package by itself: they may be hoisted to several levels, and Vite writes its cache beside them. */
function linkPackages(work: string): void {
  const linked = new Set<string>();
  for (let folder = PACKAGE_ROOT, below = ""; folder !== below; below = folder, folder = dirname(folder)) {
    for (const name of packagesIn(join(folder, "node_modules"))) {
      if (linked.has(name)) continue;
      linked.add(name);
      const link = join(work, "node_modules", name);
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(join(folder, "node_modules", name), link, "junction");
    }
  }
}

/** Enough of Astro's output to hold an error with its stack. */
const SHOWN_CHARACTERS = 3000;

/**
 * Runs a part of the site's build in a Node process with only the variables in `env`. Gives the messages that it
 * sent. `meanwhile` runs once it has started, and may tell it that something is ready by ending its input.
 */
export async function runSiteProcess(
  args: readonly string[],
  options: { cwd: string; env: NodeJS.ProcessEnv; ipc?: true },
  meanwhile?: (endInput: () => Promise<unknown>) => Promise<void>,
): Promise<unknown[]> {
  const running = execa(process.execPath, args, {
    ...options,
    all: true,
    reject: false,
    extendEnv: false,
    env: { ...options.env, NO_COLOR: "1" },
  });
  try {
    await meanwhile?.(() => new Promise((resolve) => running.stdin.end(resolve)));
  } catch (error) {
    running.kill();
    throw error;
  } finally {
    // It must have ended before its folder goes.
    await running;
  }
  const { failed, all, exitCode, signal, ipcOutput } = await running;
  if (!failed) return ipcOutput;
  const output = `${all}\nIt ended with ${signal ?? exitCode}.`;
  throw new BrainError(
    `Astro could not build the site:\n${output.slice(-SHOWN_CHARACTERS).trim()}`,
    "The previous site is unchanged. If memory and disk space are free, install pi-brain again or report this.",
  );
}

/** Unlike Astro's command line, its API can keep quiet and still report errors. */
const SCRIPT = 'await (await import("astro")).build({ logLevel: "warn" }); process.exit(0);';

/**
 * Astro writes beside its sources, so it gets a copy of them. It prints, changes the environment and keeps modules, so
 * it gets a process of its own, with none of the user's variables.
 */
async function runAstro(work: string, { PATH, SystemRoot }: NodeJS.ProcessEnv): Promise<string> {
  for (const file of sourceFiles()) {
    mkdirSync(dirname(join(work, file)), { recursive: true });
    // A copy would carry over the modes of a read-only package.
    writeFileSync(join(work, file), readFileSync(join(PACKAGE_ROOT, file)));
  }
  writeFileSync(join(work, "package.json"), '{ "type": "module" }\n');
  linkPackages(work);
  const env = { PATH, SystemRoot, HOME: work, ASTRO_TELEMETRY_DISABLED: "1" };
  await runSiteProcess(["--input-type=module", "--eval", SCRIPT], { cwd: work, env });
  return join(work, ".astro", "site");
}

function keep(compiled: string, folder: string): void {
  const dist = dirname(folder);
  const copy = join(dist, `.${randomUUID()}`);
  try {
    cpSync(compiled, copy, { recursive: true });
    renameSync(copy, folder);
    const outdated = readdirSync(dist).filter((name) => name.startsWith("site-") && join(dist, name) !== folder);
    for (const name of outdated) rmSync(join(dist, name), { recursive: true, force: true });
  } catch (error) {
    // The package is read-only, or another build was first.
    if (codeOf(error) === undefined) throw error;
    if (existsSync(copy)) rmSync(copy, { recursive: true });
  }
}

/** Changes with the site's code. */
export function siteVersion(): string {
  return stableId(...sourceFiles().map((file) => file + contentHash(readFileSync(join(PACKAGE_ROOT, file)))));
}

/**
 * The folder of the site's compiled code: `client/` for the browser, and `server/` to render pages with. It holds
 * nothing of any brain, so it is made once and kept in the package. `work` is a folder to compile in.
 */
export async function compiledSite(work: string, env: NodeJS.ProcessEnv): Promise<string> {
  const folder = join(PACKAGE_ROOT, "dist", `site-${siteVersion()}`);
  if (existsSync(folder)) return folder;
  const compiled = await runAstro(join(work, "astro"), env);
  keep(compiled, folder);
  return existsSync(folder) ? folder : compiled;
}
