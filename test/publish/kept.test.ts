import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Db } from "../../pipeline/db/connection.ts";
import { columnsOf } from "../../pipeline/publish/database/index.ts";
import { NODE_TABLES } from "../../pipeline/publish/database/node-tables.ts";
import { nodeStamps } from "../../pipeline/publish/database/stamps.ts";
import { type BuildOptions, buildSite } from "../../pipeline/run/build.ts";
import { decide } from "../../pipeline/run/decide.ts";
import { forget } from "../../pipeline/run/forget/forget.ts";
import { redact } from "../../pipeline/run/forget/redact.ts";
import { chat, commitFile, holding } from "../run/team.ts";
import { hashesIn } from "../site/output.ts";
import { publish } from "../site/published.ts";
import { TestBrain } from "../support/brain.ts";
import { history } from "../support/history.ts";
import { scratch } from "../support/scratch.ts";

/** Builds on top of the earlier site, outside the brain, and expects what a first build gives. */
async function rebuilt(machine: TestBrain, options: BuildOptions = {}) {
  machine.now = new Date(machine.now.getTime() + 3_600_000);
  const build = (out: string) => buildSite(machine.brain, { ...options, out }, machine.context);
  const [stepwise, whole] = await Promise.all([build(join(machine.root, "site")), build(scratch())]);
  expect(hashesIn(stepwise.out)).toEqual(hashesIn(whole.out));
  return stepwise.out;
}

test("a node's stamp changes with any column of its own rows, and no other node's does", async () => {
  const machine = new TestBrain();
  await machine.ingest(...history(1));
  const db = new Db(publish(machine));
  const { id: lesson, node_id: node } = machine.rows("SELECT id, node_id FROM lessons")[0] as Record<string, string>;
  const owners: Record<string, string> = { node_id: node, lesson_id: lesson };
  const changedBy = (sql: string, ...values: string[]) => {
    const before = nodeStamps(db);
    db.run(sql, ...values);
    return [...nodeStamps(db)].flatMap(([id, stamp]) => (before.get(id) === stamp ? [] : id));
  };
  db.exec("BEGIN");
  const tables = Object.keys(NODE_TABLES).filter(
    (name) => !["sessions", "edges", "pattern_occurrences"].includes(name),
  );
  for (const table of tables) {
    const columns = columnsOf(db, "main", table).map(({ name }) => name);
    const owner = columns.find((name) => name in owners) ?? "id";
    if (table !== "nodes")
      expect(changedBy(`INSERT INTO ${table} (${owner}) VALUES (?)`, owners[owner]), table).toEqual([node]);
    const row = table === "nodes" ? `id = '${node}'` : `rowid = (SELECT max(rowid) FROM ${table})`;
    for (const column of columns.filter((name) => name !== owner))
      expect(changedBy(`UPDATE ${table} SET "${column}" = 7777 WHERE ${row}`), `${table}.${column}`).toEqual([node]);
  }
});

test("a node's page follows what it shows of other nodes, cards, failures and projects", async () => {
  const machine = new TestBrain();
  const [first, second, third] = history(3);
  await machine.ingest(first, second);
  const node = machine.value("SELECT id FROM nodes ORDER BY timestamp LIMIT 1");
  const changes = {
    "a failure recurs": () => machine.ingest(third),
    "a card is accepted": () =>
      decide(machine.brain, "accepted", machine.column("SELECT id FROM cards") as string[], machine.context),
    "another project has the same short name": () => machine.ingest(chat("namesake", "/srv/work/project-0")),
    "a linked node is forgotten": () => forget(machine.brain, { sessions: [third.id] }, machine.context),
    "the time zone changes": () => machine.configure("timezone: Asia/Tokyo\n"),
  };
  const page = async () => readFileSync(join(await rebuilt(machine), `nodes/${node}/index.html`), "utf8");
  let before = await page();
  for (const [name, change] of Object.entries(changes)) {
    await change();
    const after = await page();
    expect(after, name).not.toBe(before);
    before = after;
  }
});

test("nothing that is redacted, left out or withheld stays in a kept file", async () => {
  const machine = new TestBrain();
  await machine.ingest(chat("ACME_wombat", "/home/dev/shop").reply("A narwhal."), chat("zebra", "/home/dev/zoo"));
  const out = await rebuilt(machine);
  const found = () => ["wombat", "zebra", "narwhal"].filter((word) => holding(out, word).length > 0);
  expect(found()).toEqual(["wombat", "zebra", "narwhal"]);
  commitFile(machine, "config.yaml", 'redact:\n  patterns: ["ACME_[a-z]+"]\n');
  await redact(machine.brain, {}, machine.context);
  await rebuilt(machine);
  expect(found()).toEqual(["zebra", "narwhal"]);
  await rebuilt(machine, { project: "shop" });
  expect(found()).toEqual(["narwhal"]);
  await rebuilt(machine, { project: "shop", publish: "summaries" });
  expect(found()).toEqual([]);
});

test("a session that adds nothing to a failure or lesson leaves their pages as they are", async () => {
  const machine = new TestBrain();
  await machine.ingest(...history(2));
  const out = await rebuilt(machine);
  const pattern = machine.value("SELECT pattern_id FROM pattern_occurrences");
  const card = machine.value("SELECT id FROM cards");
  const files = [`failures/${pattern}/index.html`, `data/lists/failure-${pattern}.json`, `lessons/${card}/index.html`];
  const inodes = () => files.map((file) => statSync(join(out, file)).ino);
  const before = inodes();
  await machine.ingest(chat("later", "/home/dev/project-0"));
  await rebuilt(machine);
  expect(inodes()).toEqual(before);
});
