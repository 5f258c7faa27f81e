import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import type { Problem } from "../core/errors.ts";
import { listFiles, stampOf } from "../core/files.ts";
import { FORMAT } from "../core/format.ts";
import { contentHash } from "../core/ids.ts";
import type { BrainNode } from "../core/node.ts";
import { packageVersion } from "../core/package.ts";
import { TOMBSTONE } from "../core/record.ts";
import { compareSnapshots } from "../core/session.ts";
import { compareText } from "../core/text.ts";
import { CacheTable } from "./cache-table.ts";
import { type CatalogEntry, type Claim, catalogEntry, inClaimOrder } from "./catalog-entry.ts";
import { MAX_LOG_BYTES, readNode } from "./nodes.ts";
import { type Forgettable, forgottenBy, forgottenKeysOf, readRecords } from "./records.ts";

/** What the cache says of the whole. */
interface Summary {
  digest: string;
  files: number;
  invalid: string[];
  /** Changes when a node or a log is added, removed or replaced, but not when one is written over in place. */
  folders: string;
}

const COLUMNS = {
  key: ({ file }: CatalogEntry) => file,
  id: ({ id }: CatalogEntry) => id,
  thread: ({ thread }: CatalogEntry) => thread,
  origin: ({ origin }: CatalogEntry) => origin,
  log: ({ activity, hasLog }: CatalogEntry) => (hasLog ? activity : undefined),
  supersedes: ({ supersedes }: CatalogEntry) => (supersedes.length > 0 ? "yes" : undefined),
};

function stampOfFolders(dir: string): string {
  const below = (folder: string): string[] => {
    const entries = existsSync(`${dir}/${folder}`) ? readdirSync(`${dir}/${folder}`, { withFileTypes: true }) : [];
    return entries.flatMap((entry) => (entry.isDirectory() ? `${folder}/${entry.name}` : []));
  };
  const months = ["nodes", "activity"].flatMap(below).flatMap(below).sort();
  return contentHash(months.map((month) => month + stampOf(`${dir}/${month}`)).join());
}

export interface CatalogOptions {
  useCache?: boolean;
  /**
   * With at least this many files, and no change to their folders, the catalog takes the cache's word for them and reads
   * only the entries that it is asked for. For the holder of the lock.
   */
  partialFrom?: number | undefined;
}

/** The later version comes last: by the snapshot it was made from, and only then by its number. */
function compareVersions(a: CatalogEntry, b: CatalogEntry): number {
  return compareSnapshots(a.snapshot, b.snapshot) || a.version - b.version || compareText(a.file, b.file);
}

/** What cannot be read is reported when it is loaded. */
function hashOfFile(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_LOG_BYTES ? contentHash(readFileSync(path)) : "unreadable";
  } catch {
    return "";
  }
}

/** An index of the brain's node files. Only the files that changed since the last run are opened. */
export class Catalog {
  /** Files that could not be loaded. */
  readonly problems: Problem[];
  readonly isForgotten: (node: Forgettable) => boolean;
  readonly forgottenKeys: ReadonlySet<string>;
  readonly #dir: string;
  readonly #cache: CacheTable<CatalogEntry, Summary>;
  readonly #versions = new Map<string, CatalogEntry[]>();
  readonly #threads = new Map<string | undefined, string[]>();
  readonly #highest = new Map<string, number>();
  readonly #logs = new Set<string>();
  /** Since the last save: the entries that were made, and those that they replaced or whose files went. */
  readonly #added = new Map<string, CatalogEntry>();
  #dropped: CatalogEntry[] = [];
  readonly #invalid = new Set<string>();
  #claims: Claim[] | undefined;
  #digest = 0n;
  #files = 0;
  #isPartial: boolean;
  /** The cache is known to be right, and none of its entries has been needed yet. */
  #isUnread = false;

  /** Writes nothing. Throws if a file is from a newer release. */
  constructor(dir: string, { useCache = true, partialFrom = Number.POSITIVE_INFINITY }: CatalogOptions = {}) {
    this.#dir = dir;
    const tombstones = readRecords(dir, TOMBSTONE);
    this.problems = tombstones.problems;
    this.isForgotten = forgottenBy(tombstones.records);
    this.forgottenKeys = forgottenKeysOf(tombstones.records);
    // The code that makes entries is part of the setting, since a checkout changes between version numbers.
    this.#cache = new CacheTable(dir, "catalog", `${FORMAT} ${packageVersion()} ${catalogEntry}`, COLUMNS);
    if (!useCache) this.#cache.note = undefined;
    const { note } = this.#cache;
    this.#isPartial = note !== undefined && note.files >= partialFrom && note.folders === stampOfFolders(dir);
    if (note && (this.#isPartial || this.#matchesFiles(note))) {
      this.#isUnread = !this.#isPartial;
      [this.#digest, this.#files] = [BigInt(note.digest), note.files];
      for (const file of note.invalid) this.load(file);
    } else this.#scan();
  }

  /** Whether the files are exactly those that the cache knows. Most commands then need none of its entries. */
  #matchesFiles({ invalid, files, folders }: Summary): boolean {
    if (folders !== stampOfFolders(this.#dir)) return false;
    const rows = this.#cache.fields<[string, string, string | null, number]>("file", "stamp", "activity", "hasLog");
    for (const [file, stamp, log, hasLog] of rows) {
      if (stamp !== this.#stamp(file, log ?? undefined)) return false;
      if (log && hasLog) this.#logs.add(log);
    }
    return rows.length === files && listFiles(this.#dir, "nodes", ".json").length === files + invalid.length;
  }

  /** Checks every file against the cache. */
  #scan(): void {
    const known = new Map(this.#cache.all().map((entry) => [entry.file, entry]));
    for (const entry of this.#added.values()) known.set(entry.file, entry);
    for (const map of [this.#versions, this.#threads, this.#logs]) map.clear();
    [this.#digest, this.#files] = [0n, 0];
    for (const file of listFiles(this.#dir, "nodes", ".json")) {
      const entry = known.get(file);
      if (entry && entry.stamp === this.#stamp(file, entry.activity)) {
        known.delete(file);
        this.#insert(entry);
        this.#count(entry, 1);
      } else if (!this.#invalid.has(file)) this.load(file);
    }
    for (const [file, entry] of known) if (this.#added.get(file) === entry) this.#added.delete(file);
    this.#dropped = [...this.#dropped, ...known.values()];
  }

  get isPartial(): boolean {
    return this.#isPartial;
  }

  /** Reads every entry, and so makes a partial catalog whole. */
  readAll(): void {
    if (!this.#isPartial && !this.#isUnread) return;
    const entries = this.#isUnread && this.#cache.isIntact ? this.#cache.all() : [];
    [this.#isPartial, this.#isUnread] = [false, false];
    if (entries.length === 0) this.#scan();
    for (const entry of entries) this.#insert(entry);
  }

  /** Makes sure that all versions have been read of the nodes that have one of these values. */
  #fetch(column: keyof typeof COLUMNS, values: readonly (string | undefined)[]): void {
    if (this.#isUnread) this.readAll();
    if (!this.#isPartial || values.length === 0) return;
    const condition = `id IN (SELECT id FROM cache WHERE ${column} IN (SELECT value FROM json_each(?)))`;
    const entries = this.#cache.where(condition, JSON.stringify(values));
    for (const entry of entries.filter(({ id }) => !this.#versions.has(id))) this.#insert(entry);
  }

  #count({ file, content }: CatalogEntry, files: 1 | -1): void {
    this.#digest ^= BigInt(`0x${contentHash(file + content)}`);
    this.#files += files;
  }

  /** A hash of all valid files, which is the same in every clone. */
  get digest(): string {
    return String(this.#digest);
  }

  /** What `digest` was at the last save. */
  get savedDigest(): string | undefined {
    return this.#cache.note?.digest;
  }

  #stamp(file: string, log: string | undefined): string {
    return `${stampOf(`${this.#dir}/${file}`)} ${log ? stampOf(`${this.#dir}/${log}`) : ""}`;
  }

  /** Reads a node's file, and takes note of its log. */
  load(file: string): void {
    const before = stampOf(`${this.#dir}/${file}`);
    const loaded = readNode(this.#dir, file);
    if ("value" in loaded) {
      this.add(file, loaded.value, before);
      return;
    }
    this.problems.push(loaded.problem);
    this.#invalid.add(file);
    // An invalid file keeps its number, so that the next version does not overwrite what someone is editing.
    const [, id, version] = /\/([^/]+)-v(\d+)\.json$/.exec(file) ?? [];
    if (id) this.#reserve(id, Number(version));
  }

  #reserve(id: string, version: number): void {
    this.#highest.set(id, Math.max(version, this.#highest.get(id) ?? 0));
  }

  #insert(entry: CatalogEntry): void {
    this.#reserve(entry.id, entry.version);
    const versions = this.#versions.get(entry.id);
    const others = versions?.filter(({ file }) => file !== entry.file);
    this.#versions.set(entry.id, others ? [...others, entry].sort(compareVersions) : [entry]);
    const ofThread = this.#threads.get(entry.thread);
    if (!ofThread) this.#threads.set(entry.thread, [entry.id]);
    else if (!versions?.some(({ thread }) => thread === entry.thread)) ofThread.push(entry.id);
    if (entry.hasLog && entry.activity) this.#logs.add(entry.activity);
    this.#claims = undefined;
  }

  /** `stamp` is that of the node's file from before it was read, so that an edit meanwhile is seen by the next run. */
  add(file: string, node: BrainNode, stamp: string): void {
    const { activity } = node.source;
    const logStamp = activity ? stampOf(`${this.#dir}/${activity}`) : "";
    const content = [file, activity].map((path) => path && hashOfFile(`${this.#dir}/${path}`)).join("");
    const entry = catalogEntry(file, { stamp: `${stamp} ${logStamp}`, content, hasLog: logStamp !== "" }, node);
    const replaced = this.versions(node.id).find((version) => version.file === file);
    if (replaced) {
      this.#count(replaced, -1);
      this.#dropped.push(replaced);
    }
    this.#insert(entry);
    this.#count(entry, 1);
    this.#added.set(file, entry);
  }

  /** Every valid version of a node, the current one last. */
  versions(id: string): readonly CatalogEntry[] {
    if (!this.#versions.has(id)) this.#fetch("id", [id]);
    return this.#versions.get(id) ?? [];
  }

  /** Whether a valid node names this log, and the log is there. */
  holdsLog(log: string): boolean {
    if (this.#isPartial) this.#fetch("log", [log]);
    return this.#logs.has(log);
  }

  current(id: string): CatalogEntry | undefined {
    return this.versions(id).at(-1);
  }

  nextVersion(id: string): number {
    this.#fetch("id", [id]);
    return (this.#highest.get(id) ?? 0) + 1;
  }

  /** The current version of each node of a thread. */
  thread(agent: string, thread: string | undefined): CatalogEntry[] {
    if (thread === undefined) this.readAll();
    this.#fetch("thread", [thread]);
    const ids = this.#threads.get(thread)?.filter((id) => this.versions(id).some((entry) => entry.agent === agent));
    return [...new Set(ids)].flatMap((id) => this.current(id) ?? []);
  }

  /** Every valid file. */
  all(): CatalogEntry[] {
    this.readAll();
    return [...this.#versions.values()].flat();
  }

  /** The current version of each node that is neither superseded nor forgotten, in the order of their claims. */
  live(): CatalogEntry[] {
    return this.claims().map(({ entry }) => entry);
  }

  claims(): readonly Claim[] {
    this.readAll();
    return this.#claimsOfKnown();
  }

  /** The claims of those of these nodes that are live, in order. */
  claimsOf(ids: ReadonlySet<string>): Claim[] {
    this.#fetch("id", [...ids]);
    this.#fetch(
      "origin",
      [...ids].flatMap((id) => this.current(id)?.origin ?? []),
    );
    this.#fetch("supersedes", ["yes"]);
    return this.#claimsOfKnown().filter(({ entry }) => ids.has(entry.id));
  }

  /** The nodes whose files or claims may differ from what they were at the last save. */
  changed(): Set<string> {
    const written = new Set([...this.#added.values(), ...this.#dropped].map(({ id }) => id));
    const versions = [...this.#dropped, ...[...written].flatMap((id) => this.versions(id))];
    const superseded = versions.flatMap(({ supersedes }) => supersedes).flatMap((id) => this.versions(id));
    const origins = new Set([...versions, ...superseded].map(({ origin }) => origin));
    this.#fetch("origin", [...origins]);
    const families = [...this.#versions.values()].flat().filter(({ origin }) => origins.has(origin));
    return new Set([...written, ...families.map(({ id }) => id)]);
  }

  #claimsOfKnown(): readonly Claim[] {
    if (this.#claims) return this.#claims;
    const current = [...this.#versions.keys()].flatMap((id) => this.current(id) ?? []);
    const retired = new Set<string>();
    for (const entry of current) {
      for (const id of entry.supersedes) {
        // A machine on an older release may since have added to the superseded node; then it stays.
        if (id !== entry.id && compareSnapshots(entry.snapshot, this.#versions.get(id)?.at(-1)?.snapshot) >= 0)
          retired.add(id);
      }
    }
    this.#claims = inClaimOrder(current.filter((entry) => !retired.has(entry.id) && !this.isForgotten(entry)));
    return this.#claims;
  }

  save(): void {
    const [invalid, folders] = [[...this.#invalid], stampOfFolders(this.#dir)];
    const summary: Summary = { digest: this.digest, files: this.#files, invalid, folders };
    const { isIntact, note } = this.#cache;
    const isSame = this.#added.size + this.#dropped.length === 0 && JSON.stringify(summary) === JSON.stringify(note);
    if (isIntact && isSame) return;
    const entries = isIntact ? [...this.#added.values()] : this.all();
    this.#cache.save(
      entries,
      this.#dropped.map(({ file }) => file),
      summary,
    );
    this.#added.clear();
    this.#dropped = [];
  }
}
