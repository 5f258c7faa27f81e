import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../model/package.ts";
import type { Db } from "./connection.ts";

export interface Migration {
  version: number;
  description: string;
  sql: string;
}

export function loadMigrations(folder: string = join(PACKAGE_ROOT, "migrations")): Migration[] {
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const [, version, description] = /^(\d+)_(.+)\.sql$/.exec(name) ?? [];
      if (!description) return [];
      return [{ version: Number(version), description, sql: readFileSync(join(folder, name), "utf8") }];
    });
}

export function schemaVersion(db: Db): number {
  if (!db.get("SELECT 1 FROM sqlite_schema WHERE name = 'schema_version'")) return 0;
  return db.column<number | null>("SELECT max(version) FROM schema_version")[0] ?? 0;
}

/** Applies the migrations that the database lacks. Each shares one transaction with its record. */
export function migrate(db: Db, migrations: readonly Migration[] = loadMigrations()): void {
  db.exec(`CREATE TABLE IF NOT EXISTS schema_version (
  version INTEGER PRIMARY KEY,
  applied_at TEXT DEFAULT (datetime('now')),
  description TEXT
)`);
  const current = schemaVersion(db);
  for (const { version, description, sql } of migrations) {
    if (version <= current) continue;
    db.exec("BEGIN");
    try {
      db.exec(sql);
      db.insert("schema_version", { version, description });
      db.exec("COMMIT");
    } catch (error) {
      if (db.sqlite.isTransaction) db.exec("ROLLBACK");
      throw error;
    }
  }
}
