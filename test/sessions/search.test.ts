import { beforeAll, expect, test } from "vitest";
import { snippet } from "../../pipeline/core/snippet.ts";
import { Db, readDatabase } from "../../pipeline/db/connection.ts";
import { matchIn, searchNodes } from "../../pipeline/db/search.ts";
import { SearchEngine } from "../../site/client/search/engine.ts";
import { publish, searchFiles } from "../site/published.ts";
import { TestBrain } from "../support/brain.ts";
import { claudeSession, piSession } from "../support/sessions/index.ts";

const brain = new TestBrain();
const deploy = claudeSession({ name: "deploy", start: "2026-03-02T23:59:50Z" })
  .prompt("Ship the release")
  .shell("helm history storefront")
  .fail("kubectl rollout undo", "error: connection refused by peer")
  .edit("src/billing/ledger.ts", "a", "b")
  .shell("git commit -m x", { result: "[main 4be91c7a] Pin the chart" })
  .shell("gh pr create --fill", { result: "https://github.com/acme/shop/pull/4182" })
  .reply("The walrus is deployed.");
const other = piSession({ name: "other", start: "2026-03-01T09:00:00Z" })
  .prompt("Why was the connection by the peer refused? The peer refused that connection.")
  .reply("Unknown.");

let engine: SearchEngine;
beforeAll(async () => {
  await brain.ingest(deploy, other);
  const files = searchFiles(new Db(publish(brain)));
  engine = new SearchEngine(async (path) => JSON.parse(files.get(path) as string));
});

test.each([
  ["helm history", "commands", 1, 1],
  ['"connection refused"', "errors", 2, 1],
  ["connection refused by peer", "errors", 2, 2],
  ["billing/ledger.ts", "files", 3, 1],
  ["4be91c7", "commits", 4, 1],
  ["4be91c7a5d3e8f104be91c7a5d3e8f104be91c7a", "commits", 4, 1],
  ["pull/4182", "pull_requests", 5, 1],
  ["#4182", "pull_requests", 5, 1],
  ["walrus", "replies", 6, 1],
])("%s finds its event among the %s, in a terminal and on the site", async (text, field, seq, total) => {
  readDatabase(brain.dir, (db) => {
    const hits = searchNodes(db, text);
    expect([hits.length, hits[0]?.session]).toEqual([total, deploy.id]);
    expect(matchIn(db, hits[0].id, text)).toMatchObject({ field, seq });
  });
  const answer = await engine.search(text, 0, 10);
  expect([answer.total, answer.nodes[0]?.session]).toEqual([total, deploy.id]);
  expect(snippet(answer.nodes[0].passages, answer.terms, answer.phrases)).toMatchObject({ field, seq });
});

test("a phrase in another order finds nothing", async () => {
  expect(readDatabase(brain.dir, (db) => searchNodes(db, '"history helm"'))).toEqual([]);
  expect((await engine.search('"history helm"', 0, 10)).total).toBe(0);
});

test("--since needs no text, and finds work that began the day before", async () => {
  const { stdout } = await brain.run("search", "--since", "2026-03-03", "--json");
  expect(JSON.parse(stdout)).toMatchObject([{ session: deploy.id, match: null }]);
  expect((await brain.run("search")).code).toBe(2);
});
