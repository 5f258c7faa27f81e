import type { Problem } from "../core/errors.ts";
import { readCache, writeCache } from "./cache.ts";
import { CacheTable } from "./cache-table.ts";

/** What came of a session file when it was last read. */
export interface SourceState {
  stamp: string;
  /** The logs that held its events. Should one go, as after a git reset, the file is read again. */
  logs: string[];
  /** Set where the config's filter, or a tombstone, kept some of it out: a hash of that filter, or of the tombstones. */
  excludedBy?: string | undefined;
  forgottenBy?: string | undefined;
  /** The entries of `exclude` that matched. */
  exclusions?: string[] | undefined;
  skipped?: string | undefined;
  problems?: Problem[] | undefined;
}

type Row = [path: string, state: SourceState];

function problemsOf([file, { skipped, problems = [] }]: Row): Problem[] {
  return skipped ? [{ file, reason: skipped }] : problems;
}

/** The states of the session files by their paths: of all, or of `only` these. */
export class SourceStates extends Map<string, SourceState> {
  readonly #dir: string;
  readonly #table: CacheTable<Row, true>;
  readonly #stored: ReadonlyMap<string, SourceState>;

  constructor(dir: string, setting: string, only?: readonly string[]) {
    const table = new CacheTable<Row, true>(dir, "sources", setting, {
      key: ([path]) => path,
      trouble: (row) => (problemsOf(row).length > 0 ? "yes" : undefined),
    });
    const isPart = only && table.isIntact;
    const rows = isPart ? table.where("key IN (SELECT value FROM json_each(?))", JSON.stringify(only)) : table.all();
    super(rows);
    this.#dir = dir;
    this.#table = table;
    this.#stored = new Map(rows);
  }

  /** `shown` turns a path into the form in which it may be stored. */
  save(shown: (path: string) => string): void {
    const { isIntact } = this.#table;
    const changed = [...this].filter(([path, state]) => !isIntact || this.#stored.get(path) !== state);
    const dropped = [...this.#stored.keys()].filter((path) => !this.has(path));
    this.#table.save(changed, dropped, true);
    const skipped = this.#table.where("trouble = 'yes'").flatMap(problemsOf);
    const stored = skipped.map((problem) => ({ ...problem, file: shown(problem.file) }));
    writeCache(this.#dir, "skipped", "", stored);
  }
}

/** The session files and lines that were skipped on this machine. */
export function readSkipped(dir: string): Problem[] {
  return readCache<Problem[]>(dir, "skipped", "") ?? [];
}
