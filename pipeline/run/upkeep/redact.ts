import { z } from "zod";
import type { Problem } from "../../model/errors.ts";
import { type RecordKind, recordTime } from "../../model/record.ts";
import type { Brain } from "../../store/brain.ts";
import { Catalog } from "../../store/catalog.ts";
import { brainStatus } from "../../store/status.ts";
import { changeBrain, type Settled, settle } from "../change.ts";
import type { RunContext } from "../context.ts";
import { assertBrainExists } from "../database.ts";
import { recordEpisodes } from "../projects/episodes.ts";
import { discardDerived, gatherEdits } from "./derived.ts";
import { applyEdits, assertUnedited, type EditedFiles, editedFiles } from "./edits.ts";
import { planScrub } from "./scrub.ts";

/** Tells other machines to scrub what they have not pushed yet. */
export const REDACTION: RecordKind<{ at: string }> = { name: "redaction", schema: z.object({ at: recordTime }) };

export interface RedactResult extends Settled, EditedFiles {
  dry_run: boolean;
  /** The places at which a secret was replaced, by kind. */
  secrets: Record<string, number>;
  unread: Problem[];
}

/** Scrubs the stored files with today's rules. */
export async function redact(
  brain: Brain,
  { dryRun }: { dryRun?: boolean | undefined },
  context: RunContext,
): Promise<RedactResult> {
  assertBrainExists(brain);
  if (dryRun) {
    const catalog = new Catalog(brain.dir);
    const { edits, ...found } = await planScrub(brain, context);
    const state = { ...(await brainStatus(brain)), nodes: catalog.live().length, problems: catalog.problems };
    return { dry_run: true, ...found, ...editedFiles(edits), ...state };
  }
  return changeBrain(brain, context, async (writer) => {
    await gatherEdits(writer, context);
    const { edits, ...found } = await planScrub(writer.brain, context);
    await assertUnedited(writer, edits);
    if (edits.size > 0) writer.addRecord(REDACTION, { at: context.now().toISOString() });
    applyEdits(writer, edits);
    if (writer.pending.length > 0) {
      await discardDerived(writer);
      recordEpisodes(writer);
    }
    return {
      dry_run: false,
      ...found,
      ...editedFiles(edits),
      ...(await settle(writer, context, "Redact stored files")),
    };
  });
}
