import type { Brain } from "../../store/brain.ts";
import type { RunContext } from "../context.ts";

/** Writes each project's derived files from brain.db. The caller holds the lock. */
export async function publishProjects(_brain: Brain, _context: RunContext): Promise<void> {}
