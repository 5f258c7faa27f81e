import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { contentHash } from "../../core/ids.ts";

/** For each node's id, a hash of all its own rows in a published database. */
export type NodeStamps = ReadonlyMap<string, string>;

export interface SiteFile {
  bytes: number;
  /** A hash of all that its content depends on. */
  key?: string | undefined;
}

export interface SitePlace {
  /** Where new files are written. */
  folder: string;
  /** The site that they will be moved into, and what an earlier build left there. */
  out: string;
  earlier: ReadonlyMap<string, SiteFile>;
  /** Changes with the site's code. */
  version: string;
}

/** The files of a site that is being built. */
export class SiteFiles {
  readonly place: SitePlace;
  readonly files = new Map<string, SiteFile>();
  readonly #folders = new Set<string>();

  constructor(place: SitePlace) {
    this.place = place;
  }

  /** Gives the file's size. */
  write(file: string, content: string | Uint8Array, key?: string): number {
    const path = join(this.place.folder, file);
    if (!this.#folders.has(dirname(path))) mkdirSync(dirname(path), { recursive: true });
    this.#folders.add(dirname(path));
    writeFileSync(path, content);
    const bytes = Buffer.byteLength(content);
    this.files.set(file, { bytes, key });
    return bytes;
  }

  /** Writes the file unless the earlier build left the same. To replace a file takes far longer than to hash it. */
  update(file: string, content: string | Uint8Array): number {
    const key = contentHash(content);
    return this.keep(file, key) ?? this.write(file, content, key);
  }

  /** Makes the earlier build's file a part of this one if it has this key and is still there, and gives its size. */
  keep(file: string, key: string): number | undefined {
    const earlier = this.place.earlier.get(file);
    // What this very build has written will replace the earlier file.
    if (earlier?.key !== key || (this.files.get(file) ?? earlier) !== earlier) return undefined;
    if (statSync(join(this.place.out, file), { throwIfNoEntry: false })?.size !== earlier.bytes) return undefined;
    this.files.set(file, earlier);
    return earlier.bytes;
  }

  get bytes(): number {
    return [...this.files.values()].reduce((sum, { bytes }) => sum + bytes, 0);
  }
}
