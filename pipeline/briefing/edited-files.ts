import { existsSync } from "node:fs";
import { join } from "node:path";
import type { RunContext } from "../core/context.ts";
import { readDatabase } from "../db/connection.ts";
import type { Brain } from "../store/brain.ts";
import type { Writer } from "../store/writer.ts";
import { outputFoldersOf, Published } from "./output.ts";

/**
 * Keeps what people and other tools wrote into any brain.json, and says whether that gave records.
 * `writerFor` is called only if there is something to record.
 */
export async function adoptEdits(
  brain: Brain,
  context: RunContext,
  writerFor: () => Promise<Writer>,
): Promise<boolean> {
  const published = new Published(brain.dir);
  const outputs = readDatabase(brain.dir, (db) => outputFoldersOf(db, brain, { ...context, say: () => {} }));
  const touched = outputs.filter(({ folder }) => {
    const file = join(folder, "brain.json");
    return !published.isUntouched(file) && existsSync(file);
  });
  let recorded = false;
  for (const output of touched) {
    // Nearly every run finds none, and need not load the rules of redaction.
    const { adopt } = await import("./adopt.ts");
    if (await adopt(brain, output, published, context, writerFor)) recorded = true;
  }
  return recorded;
}
