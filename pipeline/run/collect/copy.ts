import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Session, Step } from "../../model/session.ts";
import { segmentSession } from "../../segment/segment.ts";
import { megabytes } from "../../sources/limits.ts";
import { type ReadResult, readSessionFile } from "../../sources/read.ts";
import { createRedactor, type Room } from "../../sources/redact/index.ts";
import { MAX_COPY_BYTES, slimFile } from "../../sources/slim/file.ts";
import { WHOLE } from "../../sources/slim/record.ts";
import type { Brain } from "../../store/brain.ts";
import { scratchFolder } from "../../store/cache.ts";

/** More than a log keeps of any output, with room for the agent's wrapping. */
const SLIM: Room = { head: 2000, tail: 2400 };

export type Copy = { text: string; secrets: Record<string, number> } | { refused: string };

export interface Original {
  path: string;
  /** The copy's file name, which some readers go by. */
  name: string;
  home: string;
  read: ReadResult;
}

function lineOf(step: Step | undefined): number | undefined {
  return step && ("event" in step ? step.event.line : "response" in step ? step.response.line : undefined);
}

/** The lines that a step was read from. A compaction's summary stands somewhere before the next step. */
function linesOf(step: Step, next: Step | undefined): number[] {
  const line = lineOf(step) ?? 0;
  const event = "event" in step ? step.event : undefined;
  if (event?.event_type === "context_pruned") {
    return Array.from({ length: Math.max(1, (lineOf(next) ?? line + 2) - line) }, (_, offset) => line + offset);
  }
  return event && "result_line" in event && event.result_line ? [line, event.result_line] : [line];
}

/** The lines of the steps that the copy does not give exactly as the original does. */
function linesThatDiffer(original: readonly Session[], copy: readonly Session[]): Set<number> {
  const given = new Set(copy.flatMap(({ steps }) => steps.map((step) => JSON.stringify(step))));
  return new Set(
    original.flatMap(({ steps }) =>
      steps.flatMap((step, index) => (given.has(JSON.stringify(step)) ? [] : linesOf(step, steps[index + 1]))),
    ),
  );
}

/** What must never differ: the nodes' ids, the usage of every response, and how each call ended. */
function essentials(sessions: readonly Session[]): string {
  const segments = sessions.flatMap(segmentSession);
  return JSON.stringify(
    segments.map(({ id, log }) => [
      id,
      log.responses,
      log.events.map((event) => ("status" in event ? event.status : event.line)),
    ]),
  );
}

/**
 * Makes a copy and proves it by reading it back. Every text is cut at first; the lines that then read differently,
 * such as long prompts, are kept whole. So no agent's format has to be known here.
 */
export async function makeCopy({ dir, config }: Brain, { path, name, home, read }: Original): Promise<Copy> {
  const folder = mkdtempSync(join(scratchFolder(dir), "copy-"));
  const expected = essentials(read.sessions);
  let whole: Set<number> | "all" = new Set();
  try {
    for (let round = 1; ; round++) {
      const kept: Set<number> | "all" = whole;
      const [redactor, checker] = [createRedactor(config.redact), createRedactor(config.redact)];
      const text = await slimFile(path, redactor, (line) => (kept === "all" || kept.has(line) ? WHOLE : SLIM));
      if (text === undefined) return { refused: `its copy would be over ${megabytes(MAX_COPY_BYTES)}` };
      writeFileSync(join(folder, name), text);
      const { sessions } = await readSessionFile(join(folder, name), {
        redactor: checker,
        memoryTools: config.activity.memory_tools,
        home,
      });
      const fault =
        Object.keys(checker.counts).length > 0
          ? "a secret in it shows only once it is decoded"
          : essentials(sessions) !== expected && "its redacted copy would not give the same nodes and totals";
      if (kept === "all") return fault ? { refused: fault } : { text, secrets: redactor.counts };
      const more: number[] = [...linesThatDiffer(read.sessions, sessions)].filter((line) => !kept.has(line));
      if (!fault && more.length === 0) return { text, secrets: redactor.counts };
      whole = more.length > 0 && round < 3 ? new Set([...kept, ...more]) : "all";
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
