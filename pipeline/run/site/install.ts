import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { BrainError, codeOf } from "../../model/errors.ts";
import { readMarker, writeMarker } from "./marker.ts";

const STAGING = ".pi-brain-staging";

function stage(built: string, staging: string): void {
  rmSync(staging, { recursive: true, force: true });
  try {
    renameSync(built, staging);
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
    cpSync(built, staging, { recursive: true });
  }
}

/** Moves the entries of one folder into another. Pages come last, so that none names a file that is not there yet. */
export function mergeInto(from: string, to: string): void {
  const entries = readdirSync(from, { withFileTypes: true });
  const rank = (name: string): number => Number(name !== "assets" && name !== "data");
  for (const entry of entries.sort((a, b) => rank(a.name) - rank(b.name))) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory() && existsSync(target)) mergeInto(source, target);
    else renameSync(source, target);
  }
}

function removeOwn(out: string, file: string): void {
  if (!lstatSync(join(out, file), { throwIfNoEntry: false })?.isFile()) return;
  rmSync(join(out, file));
  for (let folder = dirname(file); folder !== "."; folder = dirname(folder)) {
    try {
      rmdirSync(join(out, folder));
    } catch {
      return;
    }
  }
}

/** Replaces the site in `out` with the `files` in `built`, and leaves all else there alone. The caller holds the lock. */
export function installSite(built: string, files: string[], out: string, base: string): void {
  const old = new Set(readMarker(out)?.files);
  const inTheWay = files.find((file) => !old.has(file) && existsSync(join(out, file)));
  if (inTheWay !== undefined) {
    throw new BrainError(
      `${join(out, inTheWay)} was not made by "pi-brain build", and the site has a file of that name.`,
      "Move it away, or give --out another folder. Nothing was changed.",
    );
  }
  mkdirSync(out, { recursive: true });
  // Until the end the marker names the files of both sites, so the next build can finish for an interrupted one.
  writeMarker(out, { base, files: [...new Set([...old, ...files])] });
  const staging = join(out, STAGING);
  try {
    stage(built, staging);
    mergeInto(staging, out);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  for (const file of files) old.delete(file);
  for (const file of old) removeOwn(out, file);
  writeMarker(out, { base, files });
}
