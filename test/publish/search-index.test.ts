import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { Db } from "../../pipeline/db/connection.ts";
import { nodeStamps } from "../../pipeline/publish/database/stamps.ts";
import { SiteFiles } from "../../pipeline/publish/formats/files.ts";
import { SEARCH_HEAD, segmentFile } from "../../pipeline/publish/formats/search.ts";
import { installSite, readMarker } from "../../pipeline/publish/output.ts";
import { writeSearchIndex } from "../../pipeline/publish/search/index.ts";
import { SearchEngine } from "../../site/client/search/engine.ts";
import { publish } from "../site/published.ts";
import { TestBrain } from "../support/brain.ts";
import { scratch } from "../support/scratch.ts";

const brain = new TestBrain();
beforeAll(() => brain.ingest());

function add(db: Db, id: string, minute: number, summary: string) {
  const timestamp = new Date(Date.UTC(2026, 2, 1, 0, minute)).toISOString();
  db.insert("nodes", { id, title: "Work", summary, timestamp });
  const payload = JSON.stringify({ text: `Please look at ${id}.` });
  db.insert("activity_events", { node_id: id, seq: 0, event_type: "user_message", source: "user", payload });
}

/** A published database whose node `n0` is the oldest. It is never committed, which saves time. */
function withNodes(count: number) {
  const db = new Db(publish(brain));
  db.exec("BEGIN");
  for (let at = 0; at < count; at++) add(db, `n${at}`, at, at % 100 === 0 ? "walrus" : "seal");
  return db;
}

/** Builds the index into `out` as a build does, and tells which segments were written anew. */
function build(db: Db, out: string, maxBytes = Infinity) {
  const earlier = new Map(readMarker(out)?.keys?.map(([file, key, bytes]) => [file, { key, bytes }]));
  const site = new SiteFiles({ folder: scratch(), out, earlier, version: "" });
  writeSearchIndex(db, nodeStamps(db), site, { timezone: "UTC", maxBytes });
  const segments: string[] = JSON.parse(readFileSync(join(site.place.folder, SEARCH_HEAD), "utf8")).segments;
  const written = segments.map((name) => existsSync(join(site.place.folder, segmentFile(name))));
  installSite(site.place.folder, site.files, out, "/");
  return written;
}

const read = (out: string, file: string) => readFileSync(join(out, file), "utf8");
const contents = (out: string) => readMarker(out)?.files.map((file) => [file, read(out, file)]);
const search = (out: string, text: string) =>
  new SearchEngine(async (file) => JSON.parse(read(out, file))).search(text, 0, 100);

test("three segments answer as one index, and only one whose nodes changed is written again", async () => {
  const [db, out] = [withNodes(4700), scratch()];
  expect(build(db, out)).toEqual([true, true, true]);
  const newestFirst = Array.from({ length: 47 }, (_, at) => `n${4600 - at * 100}`);
  for (const text of ["walrus", "walr", "walrsu", '"walrus"'])
    expect((await search(out, text)).nodes.map(({ id }) => id)).toEqual(newestFirst);

  add(db, "late", 4500, "seal");
  expect(build(db, out)).toEqual([true, false, false]);
  db.run("UPDATE nodes SET summary = 'narwhal' WHERE id = 'n0'");
  expect(build(db, out)).toEqual([false, false, true]);
  expect((await search(out, "narwhal")).nodes.map(({ id }) => id)).toEqual(["n0"]);
});

test("without room for all texts, the oldest nodes are found but show no event", async () => {
  const [db, out] = [withNodes(600), scratch()];
  build(db, out);
  build(db, out, 100_000);
  const { nodes } = await search(out, "walrus");
  const shown = nodes.map(({ passages }) => passages.some(([field]) => field === "prompts"));
  expect(shown.join()).toMatch(/^(true,)+(false,)+false$/);
});

test("an index that was built step by step equals one that was built at once", () => {
  const step = fc.record({
    change: fc.constantFrom("add", "remove", "redact", "lose a file", "nothing"),
    at: fc.nat(520),
    maxBytes: fc.constantFrom(Infinity, Infinity, 100_000, 200_000),
  });
  const holds = (steps: (typeof step extends fc.Arbitrary<infer Step> ? Step : never)[]) => {
    // The next node moves the end of a segment.
    const [db, stepwise] = [withNodes(511), scratch()];
    build(db, stepwise);
    for (const [number, { change, at, maxBytes }] of steps.entries()) {
      const files = readMarker(stepwise)?.files ?? [];
      if (change === "add") add(db, `added${number}`, at, "walrus");
      if (change === "remove") db.run("DELETE FROM nodes WHERE id = ?", `n${at}`);
      if (change === "redact") db.run(`UPDATE activity_events SET payload = '{}' WHERE node_id = ?`, `n${at}`);
      if (change === "lose a file") rmSync(join(stepwise, files[at % files.length]));
      const whole = scratch();
      for (const out of [stepwise, whole]) build(db, out, maxBytes);
      expect(contents(stepwise)).toEqual(contents(whole));
    }
  };
  fc.assert(fc.property(fc.array(step, { minLength: 4, maxLength: 6 }), holds), { seed: 4, numRuns: 4 });
});
