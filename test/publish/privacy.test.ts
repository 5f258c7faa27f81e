import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { Db } from "../../pipeline/db/connection.ts";
import { SLIM_DATABASE } from "../../pipeline/publish/formats/options.ts";
import { buildSite } from "../../pipeline/run/build.ts";
import { brokenLinks, documentAt, filesIn, plantedIn } from "../site/output.ts";
import { sharedBrain, sharedSite } from "../site/shared.ts";
import type { TestBrain } from "../support/brain.ts";
import { put, scratch } from "../support/scratch.ts";

const words = (text: string) => text.trim().split(/\s+/).sort();

/** A model's own words, an accepted card, and names. */
const IN_SUMMARIES = words("summary decision why lesson win quirk tag card machine model tool projectfolder");

/** What belongs to the project shop alone. */
const OF_SHOP = words(`alternative analyzerdecision cause context copied copiedwhy decision decisionquote errortype file
  lesson lessonquote lessontag nodeid question quirk reasoning sessionfile sessionid shopprompt signal signaltype
  summary summarypath summaryquote tag topic type variety why win`);

const OF_THE_REST =
  words(`argument branch card carddetails cardfile cardid cardpath command commit compaction correction
  failure instruction machine model newtext oldtext parentfolder path plan projectfolder prompt rejectedcard
  remembered reply replydecision report result skippedfile tool worktree`);

let brain: TestBrain;
beforeAll(async () => {
  brain = await sharedBrain();
});

function slim(out: string): Db {
  return new Db(put(join(scratch(), "slim.db"), gunzipSync(readFileSync(join(out, SLIM_DATABASE)))));
}

describe("the bytes of a site", () => {
  test("hold every planted word at the level everything, so the search below can find them", async () => {
    const { out } = await sharedSite();
    expect(plantedIn(out)).toEqual(expect.arrayContaining([...OF_SHOP, ...OF_THE_REST]));
    const db = slim(out);
    expect(db.column("SELECT name FROM pragma_table_info('activity_events')")).not.toContain("payload");
    expect(db.column("SELECT count(*) FROM activity_events")).toEqual(
      brain.column("SELECT count(*) FROM activity_events"),
    );
  });

  test("hold no prompt, quote, command or path in summaries", async () => {
    const { out } = await sharedSite("summaries");
    expect(plantedIn(out)).toEqual(IN_SUMMARIES);
    expect(filesIn(out).filter((file) => file.startsWith("data/activity"))).toEqual([]);
    expect(documentAt(out, "lessons").querySelector(".rows")?.textContent).toContain(
      "Lint qzqcardqz sources under [path] first.",
    );
    expect(slim(out).column("SELECT summary FROM nodes WHERE analyzed_by IS NOT NULL")).toEqual([
      "The agent made a qzqsummaryqz change in [path]. It printed […].",
    ]);
  });

  test("hold no free text in metrics, and the same numbers", async () => {
    const { out } = await sharedSite("metrics");
    expect(plantedIn(out)).toEqual([]);
    const db = slim(out);
    expect(
      db.column<string>("SELECT DISTINCT project FROM nodes").filter((name) => !/^Project \d+$/.test(name)),
    ).toEqual(["shop"]);
    expect(db.column("SELECT model FROM model_stats")).toEqual(expect.arrayContaining(["Model 1", "claude-opus-4-5"]));
    for (const sql of [
      "SELECT sum(tokens_used) FROM nodes",
      "SELECT sum(total_tokens) FROM model_stats",
      "SELECT sum(calls) FROM tool_usage",
      "SELECT sum(occurrences) FROM failure_patterns",
      "SELECT count(*) FROM tool_errors JOIN nodes n ON n.id = node_id",
    ]) {
      expect(db.column(sql), sql).toEqual(brain.column(sql));
    }
  });

  test("hold nothing of the other projects in a narrowed build", async () => {
    // It replaces a whole site in the same folder, as when someone narrows one that is published.
    const out = join(scratch(), "site");
    cpSync((await sharedSite()).out, out, { recursive: true });
    const site = await buildSite(brain.brain, { project: "shop", out }, brain.context);
    expect(brokenLinks(site)).toEqual([]);
    expect(site.nodes).toBe(2);
    // The model's title repeats the other project's prompt, and both projects were ingested on one machine.
    expect(plantedIn(out)).toEqual([...OF_SHOP, "machine", "prompt"].sort());
    const db = slim(out);
    expect(db.column("SELECT sum(total_tokens) FROM model_stats")).toEqual(
      brain.column("SELECT sum(tokens_used) FROM nodes WHERE project = 'shop'"),
    );
    expect(db.column("SELECT sum(occurrences) FROM failure_patterns")).toEqual(
      brain.column("SELECT count(*) FROM pattern_occurrences JOIN nodes n ON n.id = node_id WHERE project = 'shop'"),
    );
  });
});

test.each(["summaries", "metrics"] as const)(
  "%s says once what is withheld, and names failures in general",
  async (level) => {
    const site = await sharedSite(level);
    expect(brokenLinks(site)).toEqual([]);
    const said = filesIn(site.out)
      .filter((file) => file.endsWith(".html") && !documentAt(site.out, file).querySelector("[http-equiv=refresh]"))
      .map((file) => [file, documentAt(site.out, file).body.textContent?.match(/withheld|not published/gi)?.length]);
    expect(said.filter(([, times]) => times !== 1)).toEqual([]);
    const names = [...documentAt(site.out, "failures").querySelectorAll(".title")].map((title) => title.textContent);
    expect(names).toEqual(expect.arrayContaining(["Command not found: …", "The text to replace is not in the file"]));
  },
);
