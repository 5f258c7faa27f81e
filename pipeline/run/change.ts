import { assertKnownSchema, type UpdateResult, updateDatabase } from "../db/update.ts";
import type { Brain } from "../store/brain.ts";
import { type BrainStatus, brainStatus } from "../store/status.ts";
import { type CommitResult, type Writer, withWriter } from "../store/writer.ts";
import type { RunContext } from "./context.ts";
import { publishProjects } from "./projects/publish.ts";

/** What every command that writes reports. */
export type Settled = CommitResult & BrainStatus & Pick<UpdateResult, "nodes" | "problems">;

/** Runs `work` as the brain's only writer. */
export function changeBrain<Result>(
  brain: Brain,
  context: RunContext,
  work: (writer: Writer) => Promise<Result>,
): Promise<Result> {
  assertKnownSchema(brain.dir);
  return withWriter(brain, work, () => context.say(`Waiting for another pi-brain that is writing to ${brain.dir}.`));
}

/** Brings brain.db up to date with what has been written so far. */
export function refresh({ brain, catalog }: Writer, context: RunContext): Promise<UpdateResult> {
  return updateDatabase(brain, catalog, { onProgress: (done, total) => context.progress("Indexing", done, total) });
}

/** Ends a change: commits what was written, and renews all that is derived from it. `indexed` is a refresh that still holds. */
export async function settle(
  writer: Writer,
  context: RunContext,
  message: string,
  indexed?: UpdateResult,
): Promise<Settled> {
  const committed = await writer.commit(message);
  const { nodes, problems } = indexed ?? (await refresh(writer, context));
  await publishProjects(writer.brain, context);
  return { ...committed, ...(await brainStatus(writer.brain, writer.repository)), nodes, problems };
}
