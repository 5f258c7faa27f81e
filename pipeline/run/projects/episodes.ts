import type { Writer } from "../../store/writer.ts";
import type { RunContext } from "../context.ts";

/** Writes the episodes of the sessions that need one. brain.db is up to date; the caller commits. */
export async function recordProjectWork(_writer: Writer, _context: RunContext): Promise<void> {}
