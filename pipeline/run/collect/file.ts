import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { FORMAT } from "../../model/format.ts";
import { stableId } from "../../model/ids.ts";
import { homeOf, storedPath } from "../../model/places.ts";
import { isIncluded } from "../../model/project.ts";
import { compareSnapshots } from "../../model/session.ts";
import { readSessionFile } from "../../sources/read.ts";
import { createRedactor } from "../../sources/redact/index.ts";
import { type CopyOrigin, originFile, readOrigin } from "../../sources/slim/origin.ts";
import { jsonText } from "../../store/files.ts";
import { observePlace } from "../../store/observe-place.ts";
import type { Writer } from "../../store/writer.ts";
import type { RunContext } from "../context.ts";
import { forgottenIn } from "../upkeep/forgotten.ts";
import { makeCopy } from "./copy.ts";

export const COLLECTED = "sessions/collected";

/** What came of one session file. */
export type Collected =
  | { state: "copied" | "unchanged"; copy: string; secrets: Record<string, number> }
  | { state: "excluded" }
  | { state: "skipped" | "failed"; reason: string };

/** Each machine has a folder of its own, and in it one for each folder of sessions. The file keeps its name. */
function copyPath(sessionFile: string, { computer, home }: RunContext): string {
  const stem = basename(sessionFile).replace(/(?:\.jsonl)?(?:\.zst)?$/i, "");
  const safe = stem.replace(/[^\w.-]|^\./g, "_").slice(-150);
  const folder = stableId(dirname(sessionFile), safe === stem ? "" : stem).slice(0, 8);
  return `${COLLECTED}/${stableId(computer, home).slice(0, 8)}/${folder}/${safe}.jsonl`;
}

function writeIfChanged(writer: Writer, file: string, text: string): boolean {
  const path = join(writer.brain.dir, file);
  if (existsSync(path) && readFileSync(path, "utf8") === text) return false;
  writer.write(file, text);
  return true;
}

export async function collectFile(writer: Writer, path: string, context: RunContext): Promise<Collected> {
  const { brain, catalog } = writer;
  const { config } = brain;
  const { home, computer } = context;
  const redactor = createRedactor(config.redact);
  const read = await readSessionFile(path, { redactor, memoryTools: config.activity.memory_tools, home });
  if (read.skipped) return { state: "skipped", reason: read.skipped };

  const sessionFile = redactor.redact(storedPath(path, home));
  const copy = copyPath(sessionFile, context);
  const earlier = existsSync(join(brain.dir, copy)) ? readOrigin(join(brain.dir, copy)) : undefined;
  const placed = read.sessions.map((session) => {
    const seen = observePlace(session.cwd, session.remote, home);
    // The repository may have been deleted since the last copy.
    const before = earlier?.places.find(({ thread }) => thread === session.thread);
    return { session, place: { ...seen, root: seen.root ?? before?.root, remote: seen.remote ?? before?.remote } };
  });
  if (!placed.every(({ place }) => isIncluded(place, config.projects, home))) return { state: "excluded" };
  const forgotten = forgottenIn(placed, catalog);
  if (forgotten === "all") return { state: "excluded" };
  if (forgotten === "some")
    return { state: "skipped", reason: 'part of it is forgotten; "pi-brain ingest --push" adds the rest' };
  if (compareSnapshots(read.snapshot, earlier?.snapshot) < 0) return { state: "unchanged", copy, secrets: {} };

  const made = await makeCopy(brain, { path, name: basename(copy), home, read });
  if ("refused" in made)
    return { state: "failed", reason: `${made.refused}; "pi-brain ingest --push" takes it as it is` };
  const origin: CopyOrigin = {
    format: FORMAT,
    session_file: sessionFile,
    computer,
    home: homeOf(home) === home ? undefined : home,
    snapshot: read.snapshot,
    places: placed.map(({ session, place }) => ({ thread: session.thread, ...place })),
  };
  // The origin comes first, so that a copy is never read without it.
  const changed = [writeIfChanged(writer, originFile(copy), jsonText(origin)), writeIfChanged(writer, copy, made.text)];
  return { state: changed.includes(true) ? "copied" : "unchanged", copy, secrets: made.secrets };
}
