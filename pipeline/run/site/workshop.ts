import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { codeOf } from "../../model/errors.ts";
import { PACKAGE_ROOT } from "../../model/package.ts";

const PREFIX = "pi-brain-build-";

/** The site, and the parts of the pipeline that it may import. */
const SOURCES = ["astro.config.mjs", "site", "pipeline/model", "pipeline/db"];

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}

/** A killed build leaves its folder behind, with a copy of the brain's data in it. */
function removeAbandoned(parent: string): void {
  for (const name of readdirSync(parent)) {
    const pid = new RegExp(`^${PREFIX}(\\d+)-\\w{6}$`).exec(name)?.[1];
    if (!pid || isRunning(Number(pid))) continue;
    try {
      rmSync(join(parent, name), { recursive: true, force: true });
    } catch {
      // It is another user's.
    }
  }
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

/** Unlike `cpSync`, this does not carry over the modes of a read-only package. */
function copyTree(from: string, to: string): void {
  if (statSync(from).isDirectory()) {
    mkdirSync(to, { recursive: true });
    for (const name of readdirSync(from)) copyTree(join(from, name), join(to, name));
  } else writeFileSync(to, readFileSync(from));
}

/** A private folder for one build. Astro writes beside its sources, and the package may be read-only or shared. */
export function openWorkshop(): string {
  const parent = realpathSync(tmpdir());
  removeAbandoned(parent);
  return mkdtempSync(join(parent, `${PREFIX}${process.pid}-`));
}

export function furnishWorkshop(work: string): void {
  for (const source of SOURCES) copyTree(join(PACKAGE_ROOT, source), join(work, source));
  writeFileSync(join(work, "package.json"), '{ "type": "module" }\n');
  linkPackages(work);
}
