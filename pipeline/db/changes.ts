import type { Db } from "./connection.ts";

/** For each table, the columns whose old and new values are noted, and where. */
const WATCHED = {
  nodes: { session_key: "changed_sessions", project: "changed_projects" },
  loaded_nodes: { visit: "changed_visits" },
};

/**
 * Makes the temporary tables `changed_sessions`, `changed_projects` and `changed_visits`. They name each that gains or
 * loses a node during this update, so that a step need look at no other.
 */
export function watchChanges(db: Db): void {
  for (const [table, lists] of Object.entries(WATCHED)) {
    const note = (...rows: string[]): string =>
      Object.entries(lists)
        .flatMap(([column, list]) => rows.map((row) => `INSERT OR IGNORE INTO ${list} VALUES (${row}.${column});`))
        .join(" ");
    for (const list of Object.values(lists)) db.exec(`CREATE TEMP TABLE ${list} (name TEXT NOT NULL PRIMARY KEY)`);
    db.exec(`CREATE TEMP TRIGGER ${table}_added AFTER INSERT ON ${table} BEGIN ${note("new")} END;
      CREATE TEMP TRIGGER ${table}_removed AFTER DELETE ON ${table} BEGIN ${note("old")} END;
      CREATE TEMP TRIGGER ${table}_moved AFTER UPDATE OF ${Object.keys(lists)} ON ${table}
        BEGIN ${note("old", "new")} END`);
  }
}
