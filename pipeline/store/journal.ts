import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { stableId } from "../model/ids.ts";
import type { Repository } from "./repository.ts";

/**
 * The files that pi-brain has written and not yet committed. A file is listed before it is written, so after a crash
 * the next run can tell its own leftovers from the user's edits. It lives with git's files, to outlast `.cache/`.
 */
export class Journal {
  readonly #file: string;
  readonly #paths: Set<string>;

  constructor({ gitDir, prefix }: Repository) {
    this.#file = join(gitDir, `pi-brain-pending-${stableId(prefix)}`);
    // A line without its end was torn by a full disk, and its file was never written.
    const lines = existsSync(this.#file) ? readFileSync(this.#file, "utf8").split("\n") : [];
    this.#paths = new Set(lines.filter((line) => line.endsWith("\t")).map((line) => line.slice(0, -1)));
  }

  get paths(): string[] {
    return [...this.#paths];
  }

  add(path: string): void {
    if (this.#paths.has(path)) return;
    appendFileSync(this.#file, `\n${path}\t`);
    this.#paths.add(path);
  }

  clear(): void {
    rmSync(this.#file, { force: true });
    this.#paths.clear();
  }
}
