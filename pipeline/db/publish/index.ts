import { pathToFileURL } from "node:url";
import { Db } from "../connection.ts";
import { chooseCards } from "./brain-tables.ts";
import { type Choice, chooseNodes } from "./choose.ts";
import { composeMissingText } from "./compose.ts";
import type { Edition } from "./edition.ts";
import { defineFunctions } from "./functions.ts";
import { publicNames } from "./names.ts";
import { POLICY } from "./policy.ts";
import { recount } from "./recount.ts";
import type { TablePolicy } from "./rules.ts";

export interface Publication extends Choice {
  edition: Edition;
  /** The names that the config gives to projects. */
  aliases: readonly string[];
}

/** Each of these columns gets an index, in every table that has it. */
const LOOKED_UP = /^(?:id|(?:source_|target_)?node_id|(?:lesson|card|pattern|error|signal|session)_id|project)$/;

export function columnsOf(db: Db, schema: string, table: string): { name: string; type: string }[] {
  return db.all("SELECT name, type FROM pragma_table_info(?, ?)", table, schema);
}

function copyTable(db: Db, table: string, policy: TablePolicy, edition: Edition): void {
  const columns = columnsOf(db, "brain", table).flatMap(({ name, type }) => {
    const rule = Object.hasOwn(policy.columns, name) ? policy.columns[name] : undefined;
    return rule ? [{ name, type, value: rule(`t."${name}"`, edition) }] : [];
  });
  db.exec(`CREATE TABLE main.${table} (${columns.map(({ name, type }) => `"${name}" ${type}`).join(", ")})`);
  db.exec(`INSERT INTO main.${table} SELECT ${columns.map(({ value }) => value).join(", ")}
    FROM brain.${table} t WHERE ${policy.rows(edition)}`);
  for (const { name } of columns.filter(({ name }) => LOOKED_UP.test(name))) {
    db.exec(`CREATE INDEX main.idx_${table}_${name} ON ${table}(${name}${table === "activity_events" ? ", seq" : ""})`);
  }
}

/**
 * Writes to `target` the part of brain.db that an edition may show, and gives the number of its nodes.
 * Every level has the same tables and columns; what is withheld is NULL, or has no row.
 */
export function publishDatabase(source: string, target: string, publication: Publication): number {
  const { edition, aliases } = publication;
  const db = new Db(target);
  try {
    db.exec("PRAGMA cache_size = -64000; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    db.run("ATTACH ? AS brain", `${pathToFileURL(source).href}?mode=ro`);
    // One transaction sees one state of the brain, whatever is ingested meanwhile.
    db.exec("BEGIN");
    chooseNodes(db, publication);
    if (edition.narrowed) db.exec(chooseCards(edition));
    const publicName = publicNames(edition.level, aliases);
    // Numbered by age, projects keep their numbers as the brain grows.
    const byAge = "SELECT project FROM brain.nodes WHERE id IN chosen GROUP BY 1 ORDER BY min(timestamp), 1";
    for (const project of db.column<string>(byAge)) publicName("project", project);
    defineFunctions(db, publicName);
    for (const [table, policy] of Object.entries(POLICY)) copyTable(db, table, policy, edition);
    db.exec("COMMIT; DETACH brain; BEGIN");

    recount(db, edition);
    composeMissingText(db);
    db.exec("CREATE TABLE edition (json TEXT NOT NULL)");
    db.insert("edition", { json: JSON.stringify(edition) });
    db.exec("COMMIT");
    return db.column<number>("SELECT count(*) FROM nodes")[0] ?? 0;
  } finally {
    db.close();
  }
}
