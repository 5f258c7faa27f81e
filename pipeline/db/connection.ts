import { join } from "node:path";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";

export type Value = SQLInputValue | boolean | undefined;

export function databaseFile(brainDir: string): string {
  return join(brainDir, "brain.db");
}

function bindable(value: Value): SQLInputValue {
  return typeof value === "boolean" ? Number(value) : (value ?? null);
}

/** A SQLite connection that keeps its prepared statements, and gives rows the type that the caller states. */
export class Db {
  readonly sqlite: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(file: string, { readOnly = false }: { readOnly?: boolean } = {}) {
    this.sqlite = new DatabaseSync(file, { readOnly, timeout: 10_000 });
  }

  prepare(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.sqlite.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.prepare(sql).all(...values.map(bindable)) as Row[];
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.prepare(sql).get(...values.map(bindable)) as Row | undefined;
  }

  /** The first column of every row. */
  column<Cell>(sql: string, ...values: Value[]): Cell[] {
    return this.all<Record<string, Cell>>(sql, ...values).map((row) => Object.values(row)[0] as Cell);
  }

  /** Gives the number of rows changed. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.prepare(sql).run(...values.map(bindable)).changes);
  }

  /** Inserts a row unless one with its key is there, and says whether it did. */
  insert(table: string, row: Record<string, Value>): boolean {
    const columns = Object.keys(row);
    const sql = `INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => "?")}) ON CONFLICT DO NOTHING`;
    return this.run(sql, ...Object.values(row)) > 0;
  }

  exec(sql: string): void {
    this.sqlite.exec(sql);
  }

  close(): void {
    if (this.sqlite.isOpen) this.sqlite.close();
  }
}

/** Runs `work` on a read-only connection to a brain's database. */
export function readDatabase<Result>(brainDir: string, work: (db: Db) => Result): Result {
  const db = new Db(databaseFile(brainDir), { readOnly: true });
  try {
    return work(db);
  } finally {
    db.close();
  }
}
