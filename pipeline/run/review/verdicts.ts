import { join } from "node:path";
import { readCache, writeCache } from "../../store/cache.ts";
import { listFiles, stampOf } from "../../store/files.ts";
import type { Writer } from "../../store/writer.ts";
import type { RunContext } from "../context.ts";

const CACHE = "verdicts";

function stateOf(dir: string): string {
  const files = ["lessons", "records/ballot", "records/verdict"].flatMap((folder) => listFiles(dir, folder));
  return files.map((file) => file + stampOf(join(dir, file))).join("\n");
}

/** Records the verdicts that merges and edits of cards imply. The caller commits. */
export async function recordVerdicts(writer: Writer, context: RunContext): Promise<void> {
  const { dir } = writer.brain;
  const state = stateOf(dir);
  if (state === "" || readCache(dir, CACHE, state)) return;
  const { recordImplied } = await import("./implied.ts");
  if (await recordImplied(writer, context)) writeCache(dir, CACHE, stateOf(dir), true);
}
