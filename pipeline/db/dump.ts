import type { Db } from "./connection.ts";

interface SchemaItem {
  type: string;
  name: string;
  sql: string;
}

/** The whole database as SQL statements. FTS5 makes its own inner tables again as its rows are inserted. */
export function* dumpSql(db: Db): Generator<string> {
  const items = db.all<SchemaItem>(
    `SELECT s.type, s.name, s.sql FROM sqlite_schema s JOIN pragma_table_list t ON t.name = s.tbl_name
     WHERE s.sql IS NOT NULL AND t.type != 'shadow' AND s.name NOT LIKE 'sqlite_%' ORDER BY s.type = 'index', s.rowid`,
  );
  yield "PRAGMA foreign_keys = OFF;\nBEGIN;\n";
  for (const { type, name, sql } of items) {
    yield `${sql};\n`;
    if (type !== "table") continue;
    const columns = db.column<string>("SELECT name FROM pragma_table_info(?)", name);
    // quote() would stop at a NUL character, and a shell may drop a carriage return.
    const literals = columns.map(
      (column) => `iif(typeof("${column}") = 'text' AND (instr("${column}", char(0)) OR instr("${column}", char(13))),
        'CAST(X''' || hex("${column}") || ''' AS TEXT)', quote("${column}"))`,
    );
    for (const row of db.prepare(`SELECT concat_ws(', ', ${literals}) AS row FROM "${name}"`).iterate()) {
      yield `INSERT INTO "${name}" VALUES (${row.row});\n`;
    }
  }
  yield "COMMIT;\n";
}
