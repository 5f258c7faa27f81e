import { contentHash } from "../../model/ids.ts";
import { readCache, writeCache } from "../../store/cache.ts";
import { stampOf, writeWhole } from "../../store/files.ts";

const CACHE = "published";

/** The derived files as pi-brain last wrote them, so that a run opens only those that someone has touched since. */
export class Published {
  readonly #dir: string;
  readonly #files: Map<string, { stamp: string; hash: string }>;
  #changed = false;

  constructor(dir: string) {
    this.#dir = dir;
    this.#files = new Map(readCache(dir, CACHE, "") ?? []);
  }

  isUntouched(file: string): boolean {
    return this.#files.get(file)?.stamp === stampOf(file);
  }

  /** Whether we wrote this text there. Undefined when that is not known. */
  wrote(file: string, text: string): boolean | undefined {
    const hash = this.#files.get(file)?.hash;
    return hash === undefined ? undefined : hash === contentHash(text);
  }

  write(file: string, text: string): void {
    if (this.isUntouched(file) && this.wrote(file, text)) return;
    writeWhole(file, text);
    this.#files.set(file, { stamp: stampOf(file), hash: contentHash(text) });
    this.#changed = true;
  }

  save(): void {
    if (this.#changed) writeCache(this.#dir, CACHE, "", [...this.#files]);
  }
}
