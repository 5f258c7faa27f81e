import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { printable } from "../../render/terminal.ts";
import type { RunContext } from "../context.ts";

export interface JobLog {
  /** Relative to the brain. Git ignores it. */
  file: string;
  write(line: string): void;
}

/** Each attempt at a job adds to the same log. */
export function openJobLog(dir: string, job: string, context: RunContext): JobLog {
  const file = `logs/analysis/${job}.log`;
  mkdirSync(dirname(join(dir, file)), { recursive: true });
  const write = (line: string): void =>
    appendFileSync(join(dir, file), `${context.now().toISOString()} ${printable(line)}\n`);
  return { file, write };
}
