import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { adoptEdits } from "../../briefing/edited-files.ts";
import type { RunContext } from "../../core/context.ts";
import { readCache, writeCache } from "../../store/cache.ts";
import { lockSite, markCleaned } from "../../store/site-lock.ts";
import type { Writer } from "../../store/writer.ts";
import { refresh } from "../change.ts";
import { storedStates } from "../ingest/plan.ts";

function empty(folder: string, kept: RegExp): void {
  if (!existsSync(folder)) return;
  for (const name of readdirSync(folder))
    if (!kept.test(name)) rmSync(join(folder, name), { recursive: true, force: true });
}

/** Untracked files still hold the old text, and so do the free pages of brain.db. All can be made again. */
export async function discardDerived(writer: Writer, context: RunContext): Promise<void> {
  const { dir } = writer.brain;
  const states = storedStates(writer.brain);
  // Without `published`, an old brain.json would pass for a person's edit, and be taken in again.
  // site-projects holds only hashes, and keeps the other projects' numbers on a public site.
  // A run that is calling a model needs its lock and its ledger, which holds no session text.
  empty(join(dir, ".cache"), /^(?:lock|tmp|published|lessons-off|site|site-projects|queue|model-calls\.db.*)$/);
  states.save(String);
  empty(join(dir, "logs"), /^$/);
  writer.rescan();
  await refresh(writer, context, true);
  // Only now, so that a build that read the old brain.db either is emptied here or sees the mark and starts again.
  const release = await lockSite(dir);
  try {
    markCleaned(dir);
    empty(join(dir, "_site"), /^(?:\.git|CNAME)$/);
  } finally {
    release();
  }
}

/** The list of published files is the last place to hold a forgotten project's name. */
export function prunePublished(dir: string): void {
  const entries = readCache<[file: string, state: unknown][]>(dir, "published", "") ?? [];
  writeCache(
    dir,
    "published",
    "",
    entries.filter(([file]) => existsSync(file)),
  );
}

/** Turns what people wrote into a brain.json into records first, so that it is cleaned with the rest. */
export async function gatherEdits(writer: Writer, context: RunContext): Promise<void> {
  await refresh(writer, context);
  await adoptEdits(writer.brain, context, async () => writer);
}
