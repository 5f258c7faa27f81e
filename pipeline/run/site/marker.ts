import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { BrainError } from "../../model/errors.ts";
import { readJson, writeWhole } from "../../store/files.ts";

/** Lists the files that a build made. No other file in the folder is ever replaced or deleted. */
export const MARKER = ".pi-brain-site.json";

/** What a folder that is ready for a site may hold already. */
const HARMLESS = new Set([".git", ".gitignore", ".gitkeep", ".nojekyll", ".DS_Store", "CNAME"]);

const ownPath = z.string().refine((path) => path.split(/[/\\]/).every((part) => /^[^.]/.test(part)), "leaves the site");
const MarkerSchema = z.object({ base: z.string(), files: z.array(ownPath) });
export type Marker = z.infer<typeof MarkerSchema>;

/** The marker of the site in `out`, or nothing for a folder that is free. Any other folder is refused. */
export function readMarker(out: string): Marker | undefined {
  const hint = "Give --out a new or empty folder. Nothing was changed.";
  const stats = statSync(out, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isDirectory()) throw new BrainError(`${out} is a file, not a folder.`, hint);
  const foreign = readdirSync(out).find((name) => !HARMLESS.has(name) && !name.endsWith(".tmp"));
  if (existsSync(join(out, MARKER))) {
    const loaded = readJson(out, MARKER, MarkerSchema);
    if ("value" in loaded) return loaded.value;
    throw new BrainError(`${join(out, MARKER)} is damaged: ${loaded.problem.reason}.`, hint);
  }
  if (foreign === undefined) return undefined;
  throw new BrainError(`${out} holds files that "pi-brain build" did not make, such as ${foreign}.`, hint);
}

export function writeMarker(out: string, marker: Marker): void {
  writeWhole(join(out, MARKER), JSON.stringify(marker));
}
