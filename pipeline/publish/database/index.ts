import { pathToFileURL } from "node:url";
import { UsageError } from "../../core/errors.ts";
import { listed } from "../../core/text.ts";
import { Db } from "../../db/connection.ts";
import { readProjects } from "../../projects/tables.ts";
import { publicNames } from "../formats/names.ts";
import type { PublishOptions } from "../formats/options.ts";
import { chooseCards } from "./brain-tables.ts";
import { composeMissingText, recount } from "./derived.ts";
import { addFormerPages } from "./former-pages.ts";
import { defineFunctions } from "./functions.ts";
import { POLICY } from "./policy.ts";
import { worktreeProjects } from "./projects.ts";
import type { TablePolicy } from "./rules.ts";

export interface Choice {
  /** Names, remotes, folders, or the last part of one. Empty for all. */
  projects: readonly string[];
  agents: readonly string[];
  home?: string | undefined;
}

/** Makes the table `chosen`, of the ids of the nodes to publish. */
function chooseNodes(db: Db, { projects, agents, home }: Choice): void {
  const known = db.column<string>("SELECT DISTINCT agent FROM brain.nodes ORDER BY 1");
  const unknown = agents.find((agent) => !known.includes(agent));
  if (unknown !== undefined) {
    throw new UsageError(`No node is from the agent ${unknown}.`, `The brain's agents: ${listed(known)}.`);
  }
  db.exec("CREATE TEMP TABLE chosen (id TEXT PRIMARY KEY)");
  db.run(
    `INSERT INTO chosen SELECT id FROM brain.nodes
     WHERE (?1 = '[]' OR project IN (SELECT value FROM json_each(?1)))
       AND (?2 = '[]' OR agent IN (SELECT value FROM json_each(?2)))`,
    JSON.stringify(projects.map((project) => readProjects(db).choose(project, home))),
    JSON.stringify(agents),
  );
}

export interface Publication extends Choice {
  publishing: PublishOptions;
  /** The names that the config gives to projects. */
  aliases: readonly string[];
  /** All projects, in the order of their numbers. */
  order?: readonly string[];
}

/** Each of these columns gets an index, in every table that has it. */
const LOOKED_UP = /^(?:id|(?:source_|target_)?node_id|(?:lesson|card|pattern|error|signal|session)_id|project)$/;

export function columnsOf(db: Db, schema: string, table: string): { name: string; type: string }[] {
  return db.all("SELECT name, type FROM pragma_table_info(?, ?)", table, schema);
}

function copyTable(db: Db, table: string, policy: TablePolicy, publishing: PublishOptions): void {
  const columns = columnsOf(db, "brain", table).flatMap(({ name, type }) => {
    const rule = Object.hasOwn(policy.columns, name) ? policy.columns[name] : undefined;
    return rule ? [{ name, type, value: rule(`t."${name}"`, publishing) }] : [];
  });
  db.exec(`CREATE TABLE main.${table} (${columns.map(({ name, type }) => `"${name}" ${type}`).join(", ")})`);
  db.exec(`INSERT INTO main.${table} SELECT ${columns.map(({ value }) => value).join(", ")}
    FROM brain.${table} t WHERE ${policy.rows(publishing)}`);
  for (const { name } of columns.filter(({ name }) => LOOKED_UP.test(name))) {
    db.exec(`CREATE INDEX main.idx_${table}_${name} ON ${table}(${name}${table === "activity_events" ? ", seq" : ""})`);
  }
}

/**
 * Writes to `target` the part of brain.db that a site may show, and gives the number of its nodes.
 * Every level has the same tables and columns; what is withheld is NULL, or has no row.
 */
export function publishDatabase(source: string, target: string, publication: Publication): number {
  const { publishing, aliases, order = [] } = publication;
  const db = new Db(target);
  try {
    db.exec("PRAGMA cache_size = -64000; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    db.run("ATTACH ? AS brain", `${pathToFileURL(source).href}?mode=ro`);
    // One transaction sees one state of the brain, whatever is ingested meanwhile.
    db.exec("BEGIN");
    chooseNodes(db, publication);
    if (publishing.narrowed) db.exec(chooseCards(publishing));
    const publicName = publicNames(publishing.level, aliases, { order, unnamed: worktreeProjects(db) });
    const chosen = new Set(db.column<string>("SELECT DISTINCT project FROM brain.nodes WHERE id IN chosen"));
    for (const project of order) if (chosen.has(project)) publicName("project", project);
    defineFunctions(db, publicName);
    for (const [table, policy] of Object.entries(POLICY)) copyTable(db, table, policy, publishing);
    addFormerPages(db);
    db.exec("COMMIT; DETACH brain; BEGIN");

    recount(db, publishing);
    composeMissingText(db);
    db.exec("CREATE TABLE edition (json TEXT NOT NULL)");
    db.insert("edition", { json: JSON.stringify(publishing) });
    db.exec("COMMIT");
    return db.column<number>("SELECT count(*) FROM nodes")[0] ?? 0;
  } finally {
    db.close();
  }
}
