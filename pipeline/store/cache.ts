import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeWhole } from "../core/files.ts";
import { contentHash } from "../core/ids.ts";

/**
 * A value kept under `.cache/` to save work. It is missing, as far as the caller knows, when the file is damaged or
 * was written under another `setting`; so losing it only ever costs time.
 */
export function readCache<Value>(dir: string, name: string, setting: string): Value | undefined {
  try {
    const [check, json = ""] = readFileSync(join(dir, ".cache", name), "utf8").split("\n");
    return check === contentHash(setting + json) ? JSON.parse(json) : undefined;
  } catch {
    return undefined;
  }
}

export function writeCache(dir: string, name: string, setting: string, value: unknown): void {
  const json = JSON.stringify(value);
  writeWhole(join(dir, ".cache", name), `${contentHash(setting + json)}\n${json}`, scratchFolder(dir));
}

/** For files on their way into the brain. The writer empties it when it takes the lock. */
export function scratchFolder(dir: string): string {
  return join(dir, ".cache", "tmp");
}
