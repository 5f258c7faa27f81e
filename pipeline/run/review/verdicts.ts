import type { Writer } from "../../store/writer.ts";
import type { RunContext } from "../context.ts";

/** Records the verdicts that merges and edits of cards imply. The caller commits. */
export async function recordVerdicts(_writer: Writer, _context: RunContext): Promise<void> {}
