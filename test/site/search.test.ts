import * as fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { highlight, snippet } from "../../pipeline/core/snippet.ts";
import { Db } from "../../pipeline/db/connection.ts";
import { SearchEngine } from "../../site/client/search/engine.ts";
import { completeQuery } from "../../site/client/search/query.ts";
import { TestBrain } from "../support/brain.ts";
import { publish, searchFiles, sessions } from "./published.ts";

const brain = new TestBrain();

function indexOf(db: Db) {
  const site = { files: searchFiles(db), fetched: [] as string[] };
  const engine = new SearchEngine(async (path) => {
    site.fetched.push(path);
    return JSON.parse(site.files.get(path) as string);
  });
  return { site, search: (text: string) => engine.search(text, 0, 10), engine };
}

let index: ReturnType<typeof indexOf>;
beforeAll(async () => {
  await brain.ingest(...sessions());
  index = indexOf(new Db(publish(brain)));
});

const idOf = (prompt: string) =>
  brain.value("SELECT node_id FROM activity_events WHERE source = 'user' AND instr(payload, ?)", prompt);

test.each([
  ["a whole word", "reconciliation", ["Add recon"]],
  ["a beginning", "reconc", ["Add recon"]],
  ["all the words", "checkout tables", ["Migrate"]],
  ["a later prompt", "nightly", ["Migrate"]],
  ["another form", "runs", ["Migrate"]],
  ["a form whose stem is spelled otherwise", "migrations", ["Migrate"]],
  ["a missing letter", "invoces", ["Sort the"]],
  ["swapped letters in a short word", "bakset", ["Rename"]],
  ["a wrong first letter", "zasket", ["Rename"]],
  ["two mistakes in a long word", "reconsilation", ["Add recon"]],
  ["no accents", "CAFE zurich", ["Migrate"]],
  ["full-width letters", "ｂａｓｋｅｔ", ["Rename"]],
  ["Chinese", "数据库", ["修复"]],
  ["one character at the end of a run", "时", ["修复"]],
  ["Japanese", "ログイン", ["修复"]],
  ["Korean", "오류", ["修复"]],
  ["Chinese that is not there", "数库", []],
  ["names that objects have", "constructor __proto__", ["Explain"]],
  ["punctuation alone", '"(*:', []],
  ["a project by its whole name", "checkout project:shop", ["Add recon"]],
  ["a project by a part", "checkout project:ADM", ["Migrate"]],
  ["either of two values", "checkout agent:pi agent:claude", ["Add recon", "Migrate"]],
  ["filters alone", 'model:gpt-5 project:"docs"', ["修复"]],
  ["a value that no node has", "checkout agent:nobody", []],
])("%s: %s", async (_, query, prompts) => {
  const { nodes } = await index.search(query);
  expect(nodes.map(({ id }) => id).sort()).toEqual(prompts.map(idOf).sort());
});

test("type and outcome filter as the database does, newest first", async () => {
  for (const { type, outcome } of brain.rows("SELECT DISTINCT type, outcome FROM nodes")) {
    const { nodes } = await index.search(`type:${type} outcome:${outcome}`);
    const sql = "SELECT id FROM nodes WHERE type = ? AND outcome = ? ORDER BY timestamp DESC";
    expect(nodes.map(({ id }) => id)).toEqual(brain.column(sql, type, outcome));
  }
});

test("says how a typo was read, and offers the values of an open filter", async () => {
  expect((await index.search("bakset")).spellings).toEqual(["basket"]);
  expect((await index.search("basket")).spellings).toEqual([]);
  expect((await index.search("checkout agent:")).values.sort()).toEqual([
    ["claude-code", 1],
    ["pi", 1],
  ]);
  expect(completeQuery("fix project:", "project 1")).toBe('fix project:"project 1" ');
});

test("a snippet marks the words as they were written", async () => {
  for (const [query, marks] of [
    ["zurich runs", ["running", "Zürich"]],
    ["数据库", ["数据库"]],
    ["据", ["据"]],
  ] as const) {
    const { nodes, terms } = await index.search(query);
    const { pieces } = snippet(nodes[0].passages, terms);
    expect([...new Set(pieces.filter(([, marked]) => marked).map(([text]) => text))]).toEqual(marks);
  }
});

test("highlighting never changes a text", async () => {
  const { terms } = await index.search("数据库 cafe");
  const part = fc.oneof(
    fc.constantFrom("数据", "据库", "库", "Café", "𠀀", " "),
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const unchanged = (parts: string[]) => {
    const pieces = highlight(parts.join(""), terms);
    expect(pieces.map(([text]) => text).join("")).toBe(parts.join(""));
  };
  await fc.assert(fc.property(fc.array(part), unchanged), { seed: 1 });
});

test("below the level everything, prompts are not found and filters still work", async () => {
  const { search, site } = indexOf(new Db(publish(brain, "metrics")));
  expect([...site.files.values()].join()).not.toMatch(/nightly|checkout|shop/i);
  expect((await search("agent:codex")).total).toBe(1);
});

describe("an index of many parts", async () => {
  const word = fc.string({ unit: fc.constantFrom(..."bcdfkmpx"), minLength: 2, maxLength: 5 });
  const texts = await fc.sample(fc.array(word, { minLength: 50, maxLength: 60 }), { seed: 2, numRuns: 1200 });
  let db: Db;
  beforeAll(() => {
    db = new Db(publish(brain));
    db.exec("BEGIN; DELETE FROM nodes");
    const add = (id: string, title: string, summary: string) =>
      db.insert("nodes", { id, title, summary, timestamp: "2026-03-02T09:00:00Z" });
    for (const [at, words] of texts.entries()) add(`n${at}`, "Title", words.join(" "));
    add("in-summary", "Other", "walrus");
    add("in-title", "Walrus", "other");
    add("longer", "Other", "walrusberry");
    db.insert("tags", { node_id: "n1", tag: "Sea" });
    db.insert("tags", { node_id: "n2", tag: "seal" });
    db.insert("lessons", { node_id: "n3", summary: "Feed it", details: "herring" });
    db.insert("key_decisions", { node_id: "n4", what: "Stay", why: "iceberg" });
    db.exec("COMMIT");
  });

  test("finds what a scan finds", async () => {
    const { engine } = indexOf(db);
    const agrees = async (words: string[]) => {
      const { nodes, spellings } = await engine.search(words.join(" "), 0, texts.length);
      fc.pre(spellings.length === 0);
      const holdsAll = (text: string[]) => words.every((start) => text.some((found) => found.startsWith(start)));
      expect(nodes.map(({ id }) => id).sort()).toEqual(
        texts.flatMap((text, at) => (holdsAll(text) ? `n${at}` : [])).sort(),
      );
    };
    await fc.assert(fc.asyncProperty(fc.array(word, { minLength: 1, maxLength: 3 }), agrees), { seed: 3, numRuns: 60 });
  });

  test("puts a title before a summary, and the word before a longer one, from a few files", async () => {
    const { search, site } = indexOf(db);
    expect((await search("walrus")).nodes.map(({ id }) => id)).toEqual(["in-title", "in-summary", "longer"]);
    expect(site.files.size).toBeGreaterThan(25);
    // The head, those of two segments, and the results' text. In a segment, a cut may fall between the word and its stem.
    expect(site.fetched.filter((file) => !file.includes("/terms-"))).toHaveLength(4);
    expect(site.fetched.length).toBeLessThanOrEqual(8);
  });

  test("holds tags, lessons and decisions", async () => {
    const { search } = indexOf(db);
    const wanted = { "tag:sea": ["n1"], "tag:se": ["n1", "n2"], seal: ["n2"], herring: ["n3"], iceberg: ["n4"] };
    for (const [query, ids] of Object.entries(wanted))
      expect((await search(query)).nodes.map(({ id }) => id)).toEqual(ids);
  });

  test("goes on when the site is built again under an open page", async () => {
    const { search, site } = indexOf(db);
    await search("bb");
    db.insert("nodes", { id: "later", title: "Walrus", summary: "", timestamp: "2026-03-03T09:00:00Z" });
    site.files = indexOf(db).site.files;
    expect((await search("walrus")).total).toBe(4);
  });
});
