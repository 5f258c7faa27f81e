import { existsSync } from "node:fs";
import { join } from "node:path";
import { readDatabase } from "../../db/connection.ts";
import type { Brain } from "../../store/brain.ts";
import type { Writer } from "../../store/writer.ts";
import type { RunContext } from "../context.ts";
import { outletsOf } from "./outlets.ts";
import { Published } from "./published.ts";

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
  const outlets = readDatabase(brain.dir, (db) => outletsOf(db, brain, { ...context, say: () => {} }));
  const touched = outlets.filter(({ folder }) => {
    const file = join(folder, "brain.json");
    return !published.isUntouched(file) && existsSync(file);
  });
  let recorded = false;
  for (const outlet of touched) {
    const { adopt } = await import("./adopt.ts");
    if (await adopt(brain, outlet, published, context, writerFor)) recorded = true;
  }
  return recorded;
}
