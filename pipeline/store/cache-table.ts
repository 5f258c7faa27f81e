import { mkdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { readCache, writeCache } from "./cache.ts";

/** The names by which a value can be looked up. `key` tells it from all others. */
type Columns<Value> = { key: (value: Value) => string } & Record<string, (value: Value) => string | undefined>;

/**
 * A cache of many values, of which a run can read and write a few. Like any cache it is empty, as far as the caller
 * knows, when it is damaged or was written under another `setting`. `note` is a small value about the whole.
 */
export class CacheTable<Value, Note> {
  note: Note | undefined;
  readonly #dir: string;
  readonly #name: string;
  readonly #file: string;
  readonly #setting: string;
  readonly #columns: Columns<Value>;
  #stamp: string;

  constructor(dir: string, name: string, setting: string, columns: Columns<Value>) {
    this.#dir = dir;
    this.#name = name;
    this.#file = join(dir, ".cache", `${name}.db`);
    this.#setting = setting;
    this.#columns = columns;
    this.#stamp = this.#presentStamp();
    this.note = readCache(dir, name, this.#stamp);
  }

  #presentStamp(): string {
    const stats = statSync(this.#file, { throwIfNoEntry: false });
    return `${this.#setting} ${stats?.size} ${stats?.mtimeMs}`;
  }

  /** Whether the table is whole, and as this object last saw it. */
  get isIntact(): boolean {
    return this.note !== undefined && this.#stamp === this.#presentStamp();
  }

  #select(sql: string, values: readonly string[]): Record<number, unknown>[] {
    const db = new DatabaseSync(this.#file, { readOnly: true, timeout: 10_000 });
    try {
      const statement = db.prepare(sql);
      statement.setReturnArrays(true);
      return statement.all(...values);
    } finally {
      db.close();
    }
  }

  /** The values that meet an SQL condition on the columns, in the order of their keys. */
  where(condition: string, ...values: string[]): Value[] {
    const rows = this.#select(`SELECT value FROM cache WHERE ${condition} ORDER BY key`, values);
    return rows.map((cells) => JSON.parse(String(cells[0])));
  }

  /** These fields of every value, which is much quicker than `all`. */
  fields<Cells>(...names: (keyof Value & string)[]): Cells[] {
    const sql = `SELECT ${names.map((name) => `value ->> '${name}'`)} FROM cache`;
    return this.#unlessDamaged(() => this.#select(sql, []) as Cells[]);
  }

  all(): Value[] {
    return this.#unlessDamaged(() => this.where("1"));
  }

  #unlessDamaged<Row>(read: () => Row[]): Row[] {
    try {
      return this.note === undefined ? [] : read();
    } catch {
      this.note = undefined;
      return [];
    }
  }

  /** Stores these values and drops those keys. A table that is not intact starts from nothing. */
  save(values: Iterable<Value>, dropped: Iterable<string>, note: Note): void {
    const fresh = !this.isIntact;
    mkdirSync(dirname(this.#file), { recursive: true });
    if (fresh) rmSync(this.#file, { force: true });
    const [names, readers] = [Object.keys(this.#columns), Object.values(this.#columns)];
    const db = new DatabaseSync(this.#file, { timeout: 10_000 });
    try {
      // A write that is cut short leaves another stamp, so no journal is needed.
      db.exec("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; BEGIN");
      if (fresh) db.exec(`CREATE TABLE cache (${names}, value, PRIMARY KEY (key))`);
      const drop = db.prepare("DELETE FROM cache WHERE key = ?");
      const put = db.prepare(`REPLACE INTO cache VALUES (${names.map(() => "?")}, ?)`);
      for (const key of dropped) drop.run(key);
      for (const value of values) put.run(...readers.map((read) => read(value) ?? null), JSON.stringify(value));
      for (const name of fresh ? names.filter((name) => name !== "key") : []) {
        db.exec(`CREATE INDEX by_${name} ON cache(${name}) WHERE ${name} NOTNULL`);
      }
      db.exec("COMMIT");
    } finally {
      db.close();
    }
    this.#stamp = this.#presentStamp();
    this.note = note;
    writeCache(this.#dir, this.#name, this.#stamp, note);
  }
}
