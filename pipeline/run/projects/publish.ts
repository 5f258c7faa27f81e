import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { type Db, readDatabase } from "../../db/connection.ts";
import { updateDatabase } from "../../db/update.ts";
import { projectContext } from "../../insights/project-state/context.ts";
import { codeOf, messageOf } from "../../model/errors.ts";
import { EPISODE_NAME } from "../../model/project-files.ts";
import { ProjectStateSchema } from "../../model/project-state.ts";
import type { Brain } from "../../store/brain.ts";
import { Catalog } from "../../store/catalog.ts";
import { jsonText, writeWhole } from "../../store/files.ts";
import { createRepository, currentBranch, findRepository } from "../../store/repository.ts";
import { Writer } from "../../store/writer.ts";
import type { RunContext } from "../context.ts";
import { adoptEdits } from "./edited.ts";
import { type Outlet, outletsOf } from "./outlets.ts";
import { Published } from "./published.ts";

const DERIVED = ["brain.json", "brain.md", "brain.last_update.json"] as const;

function contents(db: Db, project: string, { place }: Outlet): Record<(typeof DERIVED)[number], string> {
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

function write(db: Db, outlet: Outlet, published: Published): void {
  const { folder, project, isMirror } = outlet;
  if (project === undefined) return void clear(folder);
  // Private history must not land in a code repository by way of "git add .".
  if (isMirror && !existsSync(folder)) writeWhole(join(folder, ".gitignore"), "*\n");
  for (const [name, text] of Object.entries(contents(db, project, outlet))) published.write(join(folder, name), text);
  if (isMirror) mirrorEpisodes(db, project, join(folder, "episodes"));
}

/** Commands that only read hold no writer, but must not lose a decision either. */
async function recordEdits(brain: Brain, context: RunContext): Promise<void> {
  let writer: Writer | undefined;
  await adoptEdits(brain, context, async () => {
    writer ??= new Writer(
      brain,
      (await findRepository(brain.dir)) ?? (await createRepository(brain)),
      new Catalog(brain.dir),
    );
    return writer;
  });
  if (!writer) return;
  const { branch } = brain.config.git;
  const onDataBranch = branch === undefined || branch === (await currentBranch(writer.repository));
  if (onDataBranch) await writer.commit("Record what was added to brain.json");
  await updateDatabase(brain, writer.catalog);
}

/** Writes each project's derived files from brain.db. The caller holds the lock. */
export async function publishProjects(brain: Brain, context: RunContext): Promise<void> {
  await recordEdits(brain, context);
  const published = new Published(brain.dir);
  readDatabase(brain.dir, (db) => {
    for (const outlet of outletsOf(db, brain, context)) {
      try {
        write(db, outlet, published);
      } catch (error) {
        // A project that cannot be written to must not stop an ingest.
        if (!outlet.isMirror || codeOf(error) === undefined) throw error;
        context.say(`Not mirrored to ${outlet.folder}: ${messageOf(error)}. Check that you may write there.`);
      }
    }
  });
  published.save();
}
