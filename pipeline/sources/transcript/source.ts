import type { Session } from "../../model/session.ts";
import type { Fields } from "../input/json.ts";
import { ProblemLog } from "../input/problems.ts";
import type { Redactor } from "../redact/index.ts";
import { Cleaner } from "./cleaner.ts";
import { Clock } from "./clock.ts";

export interface ReadOptions {
  redactor: Redactor;
  /** Further tools that search a memory, by name. `*` stands for any characters. */
  memoryTools: readonly string[];
  /** This machine's home folder, where it is not in a usual place. */
  home?: string;
}

/** One agent's format. A further agent is one more of these in the list in read.ts. */
export interface Format {
  /** Whether this record alone shows the format. The first lines of a file may be lost. */
  recognises(record: Fields): boolean;
  open(source: Source): Reader;
}

export interface Reader {
  /** `repeated` says that the line equals the one before it. */
  add(record: Fields, repeated: boolean): void;
  finish(): Session[];
}

/** The file being read, and how far the reading has got. */
export class Source {
  readonly path: string;
  readonly memoryTools: readonly string[];
  readonly text: Cleaner;
  readonly problems: ProblemLog;
  readonly clock = new Clock();
  line = 0;
  events = 0;
  /** Once set, the reading stops and the file gives no session. */
  skipped: string | undefined;

  constructor(path: string, { redactor, memoryTools, home }: ReadOptions) {
    this.path = path;
    this.memoryTools = memoryTools;
    this.text = new Cleaner(redactor, home);
    this.problems = new ProblemLog(path);
  }

  report(reason: string): void {
    this.problems.inLine(this.line, reason);
  }

  unknown(...type: unknown[]): void {
    const names = type.map((name) => (typeof name === "string" ? this.text.label(name) : "(none)"));
    this.problems.unknownType(this.line, names.join("/"));
  }
}
