import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { updateDatabase } from "../../db/update.ts";
import { BrainError } from "../../model/errors.ts";
import { uncommittedPaths } from "../../store/advance.ts";
import { listFiles } from "../../store/files.ts";
import type { Writer } from "../../store/writer.ts";

/** What to do to the brain's files: each one's new content, or null to remove it. */
export type Edits = Map<string, string | Uint8Array | null>;

export interface EditedFiles {
  written: string[];
  removed: string[];
}

export function editedFiles(edits: Edits): EditedFiles {
  const files = [...edits.keys()].sort();
  return {
    written: files.filter((file) => edits.get(file) !== null),
    removed: files.filter((file) => edits.get(file) === null),
  };
}

/** Committing such a file would take a person's unfinished edit with it, and removing it would lose the edit. */
export async function assertUnedited(writer: Writer, edits: Edits): Promise<void> {
  const { brain, repository } = writer;
  const uncommitted = await uncommittedPaths(repository);
  const own = new Set(writer.pending);
  const edited = [...edits.keys()].filter((file) => uncommitted.has(repository.prefix + file) && !own.has(file));
  if (edited.length === 0) return;
  throw new BrainError(
    `These files have to be changed, and hold edits that are not committed:\n${edited.map((file) => `  ${join(brain.dir, file)}`).join("\n")}`,
    "Commit or undo the edits, and run this again. They are as you left them.",
  );
}

/** New logs come first and removals last, so that a run that is cut short leaves no node without its log. */
export function applyEdits(writer: Writer, edits: Edits): void {
  const { written, removed } = editedFiles(edits);
  for (const file of written) writer.write(file, edits.get(file) ?? "");
  for (const file of removed.toReversed()) writer.remove(file);
  writer.rescan();
}

function empty(folder: string, kept: RegExp): void {
  if (!existsSync(folder)) return;
  for (const name of readdirSync(folder))
    if (!kept.test(name)) rmSync(join(folder, name), { recursive: true, force: true });
}

/** Untracked files still hold the old text, and so do the free pages of brain.db. All can be made again. */
export async function discardDerived(writer: Writer): Promise<void> {
  const { dir } = writer.brain;
  empty(join(dir, ".cache"), /^(?:lock|tmp)$/);
  empty(join(dir, "_site"), /^(?:\.git|CNAME)$/);
  empty(join(dir, "logs"), /^$/);
  for (const file of listFiles(dir, "projects")) if (/^projects\/[^/]+\/brain\./.test(file)) rmSync(join(dir, file));
  writer.rescan();
  await updateDatabase(writer.brain, writer.catalog, { rebuild: true });
}
