import type { RunContext } from "../core/context.ts";
import { listFiles } from "../core/files.ts";
import { readDatabase } from "../db/connection.ts";
import type { Writer } from "../store/writer.ts";
import { adoptEdits } from "./edited-files.ts";
import { EPISODE_NAME, projectFolder } from "./names.ts";

/**
 * Leaves exactly one episode for each session in brain.db, in its project's folder: of all projects, or of `only` these.
 * The caller commits.
 */
export function recordEpisodes(writer: Writer, only?: readonly string[]): void {
  const { dir } = writer.brain;
  const isEpisode = (file: string): boolean => EPISODE_NAME.test(file.split("/episodes/")[1] ?? "");
  const folders = only?.map(projectFolder) ?? ["projects"];
  const outdated = new Set(folders.flatMap((folder) => listFiles(dir, folder, ".json")).filter(isEpisode));
  const sql = "SELECT rowid, file FROM episodes WHERE project IN (SELECT value FROM json_each(?))";
  readDatabase(dir, (db) => {
    const projects = only ?? db.column<string>("SELECT DISTINCT project FROM episodes");
    for (const { rowid, file } of db.all<{ rowid: number; file: string }>(sql, JSON.stringify(projects))) {
      if (outdated.delete(file)) continue;
      writer.write(file, db.column<string>("SELECT content FROM episodes WHERE rowid = ?", rowid)[0] ?? "");
    }
  });
  for (const file of outdated) writer.remove(file);
}

/** Writes all that is tracked about projects. brain.db is up to date; the caller commits. */
export async function recordProjectWork(
  writer: Writer,
  context: RunContext,
  refresh: () => Promise<unknown>,
  changed?: readonly string[],
): Promise<void> {
  if (await adoptEdits(writer.brain, context, async () => writer)) await refresh();
  recordEpisodes(writer, writer.catalog.isPartial ? changed : undefined);
}
