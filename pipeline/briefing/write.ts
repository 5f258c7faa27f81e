import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { RunContext } from "../core/context.ts";
import { codeOf, messageOf } from "../core/errors.ts";
import { jsonText, writeWhole } from "../core/files.ts";
import { ProjectStateSchema } from "../core/project-state.ts";
import { type Db, readDatabase } from "../db/connection.ts";
import type { Brain } from "../store/brain.ts";
import { Catalog } from "../store/catalog.ts";
import { createRepository, currentBranch, findRepository } from "../store/repository.ts";
import { Writer } from "../store/writer.ts";
import { projectContext } from "./context.ts";
import { adoptEdits } from "./edited-files.ts";
import { EPISODE_NAME } from "./names.ts";
import { type OutputFolder, outputFoldersOf, Published } from "./output.ts";

const DERIVED = ["brain.json", "brain.md", "brain.last_update.json"] as const;

function contents(db: Db, project: string, { place }: OutputFolder): Record<(typeof DERIVED)[number], string> {
  const row = db.get<{ state: string; markdown: string; last_update: string }>(
    "SELECT state, markdown, last_update FROM project_brains WHERE project = ?",
    project,
  );
  return {
    "brain.json": row?.state ?? jsonText(ProjectStateSchema.parse({ version: 1, signals: { decision_ids: [] } })),
    "brain.md": row?.markdown ?? projectContext(db, project).markdown,
    "brain.last_update.json": jsonText({ project, place, ...JSON.parse(row?.last_update ?? "{}") }),
  };
}

function mirrorEpisodes(db: Db, project: string, folder: string): void {
  const outdated = new Set(existsSync(folder) ? readdirSync(folder).filter((name) => EPISODE_NAME.test(name)) : []);
  const sql = "SELECT file, content FROM episodes WHERE project = ?";
  for (const { file, content } of db.all<{ file: string; content: string }>(sql, project)) {
    if (!outdated.delete(basename(file))) writeWhole(join(folder, basename(file)), content);
  }
  for (const name of outdated) rmSync(join(folder, name));
}

function clear(folder: string): void {
  for (const name of DERIVED) rmSync(join(folder, name), { force: true });
  for (const path of [join(folder, "episodes"), folder]) {
    if (existsSync(path) && readdirSync(path).length === 0) rmdirSync(path);
  }
}

function write(db: Db, output: OutputFolder, published: Published): void {
  const { folder, project, isMirror } = output;
  if (project === undefined) return void clear(folder);
  // Private history must not land in a code repository by way of "git add .".
  if (isMirror && !existsSync(folder)) writeWhole(join(folder, ".gitignore"), "*\n");
  for (const [name, text] of Object.entries(contents(db, project, output))) published.write(join(folder, name), text);
  if (isMirror) mirrorEpisodes(db, project, join(folder, "episodes"));
}

/** Commands that only read hold no writer, but must not lose a decision either. */
export async function recordEdits(brain: Brain, context: RunContext): Promise<Writer | undefined> {
  let writer: Writer | undefined;
  await adoptEdits(brain, context, async () => {
    writer ??= new Writer(
      brain,
      (await findRepository(brain.dir)) ?? (await createRepository(brain)),
      new Catalog(brain.dir),
    );
    return writer;
  });
  if (!writer) return undefined;
  const { branch } = brain.config.git;
  const onDataBranch = branch === undefined || branch === (await currentBranch(writer.repository));
  if (onDataBranch) await writer.commit("Record what was added to brain.json");
  return writer;
}

/** Writes each project's derived files from brain.db. The caller holds the lock. */
export function writeBriefings(brain: Brain, context: RunContext): void {
  const published = new Published(brain.dir);
  readDatabase(brain.dir, (db) => {
    for (const output of outputFoldersOf(db, brain, context)) {
      try {
        write(db, output, published);
      } catch (error) {
        // A project that cannot be written to must not stop an ingest.
        if (!output.isMirror || codeOf(error) === undefined) throw error;
        context.say(`Not mirrored to ${output.folder}: ${messageOf(error)}. Check that you may write there.`);
      }
    }
  });
  published.save();
}
