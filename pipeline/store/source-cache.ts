import type { Problem } from "../model/errors.ts";
import { readCache, writeCache } from "./cache.ts";

/** What came of a session file when it was last read. */
export interface SourceState {
  stamp: string;
  /** The logs that held its events. Should one go, as after a git reset, the file is read again. */
  logs: string[];
  skipped?: string | undefined;
  problems?: Problem[] | undefined;
}

export function readSourceStates(dir: string, setting: string): Map<string, SourceState> {
  return new Map(readCache<[string, SourceState][]>(dir, "sources", setting));
}

/** `shown` turns a path into the form in which it may be stored. */
export function writeSourceStates(
  dir: string,
  setting: string,
  states: ReadonlyMap<string, SourceState>,
  shown: (path: string) => string,
): void {
  writeCache(dir, "sources", setting, [...states]);
  const skipped = [...states].flatMap(([file, state]): Problem[] =>
    state.skipped ? [{ file, reason: state.skipped }] : (state.problems ?? []),
  );
  const stored = skipped.map((problem) => ({ ...problem, file: shown(problem.file) }));
  writeCache(dir, "skipped", "", stored);
}

/** The session files and lines that were passed over on this machine. */
export function readSkipped(dir: string): Problem[] {
  return readCache<Problem[]>(dir, "skipped", "") ?? [];
}
