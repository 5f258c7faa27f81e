import { recordEdits, writeBriefings } from "../briefing/write.ts";
import type { RunContext } from "../core/context.ts";
import { readDatabase } from "../db/connection.ts";
import { assertKnownSchema, type UpdateResult, updateDatabase } from "../db/update.ts";
import { hasMovedCards } from "../lessons/scopes.ts";
import { recordModelCalls } from "../llm/ledger.ts";
import type { Brain } from "../store/brain.ts";
import type { CatalogOptions } from "../store/catalog.ts";
import { type BrainStatus, brainStatus } from "../store/repository.ts";
import { type CommitResult, type Writer, withWriter } from "../store/writer.ts";
import { writeHookFiles } from "./compile-triggers.ts";

/** What every command that writes reports. */
export type Committed = CommitResult & BrainStatus & Pick<UpdateResult, "nodes" | "problems">;

/** Runs `work` as the brain's only writer. */
export function changeBrain<Result>(
  brain: Brain,
  context: RunContext,
  work: (writer: Writer) => Promise<Result>,
  options?: CatalogOptions,
): Promise<Result> {
  assertKnownSchema(brain.dir);
  return withWriter(
    brain,
    work,
    () => context.say(`Waiting for another pi-brain that is writing to ${brain.dir}.`),
    options,
  );
}

/** Brings brain.db up to date with what has been written so far. */
export async function refresh(
  { brain, catalog }: Pick<Writer, "brain" | "catalog">,
  context: RunContext,
  rebuild = false,
): Promise<UpdateResult> {
  const result = await updateDatabase(brain, catalog, {
    rebuild,
    steps: async () => (await import("./derivations.ts")).DERIVATIONS,
    onProgress: (done, total) => context.progress("Indexing", done, total),
  });
  if (!catalog.isPartial || !readDatabase(brain.dir, hasMovedCards)) return result;
  catalog.readAll();
  return refresh({ brain, catalog }, context);
}

/** Writes each project's brain.md and brain.json, having first taken in what people added to them, and the hooks' files. */
export async function writeDerivedFiles(brain: Brain, context: RunContext): Promise<void> {
  const writer = await recordEdits(brain, context);
  if (writer) await refresh(writer, context);
  writeBriefings(brain, context);
  await writeHookFiles(brain, context);
}

/** Commits what was written, and renews all that is derived from it. `indexed` is a refresh that still holds. */
export async function commitAndDerive(
  writer: Writer,
  context: RunContext,
  message: string,
  indexed?: UpdateResult,
): Promise<Omit<Committed, keyof BrainStatus>> {
  const hadCalls = recordModelCalls(writer, context.now());
  const committed = await writer.commit(message);
  const { nodes, problems } = indexed && !hadCalls ? indexed : await refresh(writer, context);
  await writeDerivedFiles(writer.brain, context);
  return { ...committed, nodes, problems };
}

/** Ends a command's change, and says how the brain then stands. */
export async function commitAndRefresh(writer: Writer, context: RunContext, message: string): Promise<Committed> {
  const { nodes, problems, ...committed } = await commitAndDerive(writer, context, message);
  return { ...committed, ...(await brainStatus(writer.brain, writer.repository)), nodes, problems };
}
