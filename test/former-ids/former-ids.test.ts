import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formerFailureId } from "../../pipeline/former-ids/failure.ts";
import { formerLessonIds } from "../../pipeline/former-ids/lesson.ts";
import { buildSite } from "../../pipeline/run/build.ts";
import { TestBrain } from "../support/brain.ts";
import { put } from "../support/scratch.ts";

// Every id here was given by release 0.1.0.

test.each([
  ["test_failure", "cart_test.go:12: got 3, want 4\nFAIL shop/cart", "", "cad27dfa3ef48c84"],
  ["build_error", "[lint:go] cart.go:3:1: line is too long (lll)", "", "f1f4edef5a6bb3d0"],
  ["build_error", "App.vue has 2 problems", "", "1e13b8930bbbf7bc"],
  ["timeout", "Command timed out after 2m", "cd web && npm test", "00f9874321b6373b"],
  ["other", "Exit status 1 with no message", "git status | wc -l", "f0e9f4fc54922824"],
  ["missing_dependency", "bash: pytest: command not found", "", "93798a84c814fc56"],
])("the failure %s %j has the id that it had", (type, message, command, id) => {
  expect(formerFailureId(type, message, command)).toBe(id);
});

test.each([
  ["Use `pnpm` instead of npm.", "a3751c7011ac"],
  ["Run the tests before committing, and never pass --no-verify.", "988078cec420"],
  ["不要使用 npm", "748bdd3f35fe"],
])("the lesson %j has the id that it had", (text, id) => {
  expect(formerLessonIds(text, ["project ~/shop"])).toEqual([id]);
});

const FAILURE = "patterns/93798a84c814fc56";
const LESSON = "cards/641a3a4c1de3";
const ADDRESSES = [
  FAILURE,
  LESSON,
  "cards/1c34b37750b8",
  "cards/2f91c6aec3a8",
  "cards/a6a161482f75",
  "cards/b84778e1c431",
];

/** The released brain, in which `reread` has made a later version of each node. Gives a reader of the site's pages. */
async function siteAfter(reread?: (node) => void, publish: "everything" | "metrics" = "everything") {
  const machine = new TestBrain();
  cpSync(join(import.meta.dirname, "../fixtures/brains/format-1"), machine.dir, { recursive: true });
  for (const file of reread ? machine.files("nodes") : []) {
    const node = JSON.parse(machine.read(file));
    node.version += 10;
    node.source.reader_version = 2;
    reread?.(node);
    put(join(machine.dir, file.replace(/-v\d+/, `-v${node.version}`)), JSON.stringify(node));
  }
  const { out } = await buildSite(machine.brain, { publish }, machine.context);
  const page = (address: string) => readFileSync(join(out, address, "index.html"), "utf8");
  const leadsTo = (address: string) => /url=\/([^"]*)"/.exec(page(address))?.[1] ?? address;
  return { page, leadsTo };
}

test.each(["everything", "metrics"] as const)(
  "a released site's failures and lessons open at the level %s",
  async (level) => {
    const { page, leadsTo } = await siteAfter(undefined, level);
    for (const address of ADDRESSES) expect(page(leadsTo(address))).toContain("<h1");
    expect(page(leadsTo(LESSON)).includes("uv run pytest")).toBe(level === "everything");
  },
);

test("they lead to the same failure and lesson when those are worded anew", async () => {
  const { page, leadsTo } = await siteAfter((node) => {
    for (const error of node.model_observations.tool_use_errors) error.message = "bash: nose: command not found";
    for (const lesson of Object.values<{ summary: string }[]>(node.lessons).flat())
      lesson.summary = lesson.summary.replace(/^Run.*pytest.*/, "Start tests through the launcher.");
  });
  expect(page(leadsTo(FAILURE))).toMatch(/<h1.*nose/);
  expect(page(leadsTo(LESSON))).toMatch(/<h1.*Start tests through the launcher/);
});

test("they lead to the event when it counts as a failure or lesson no longer", async () => {
  const { leadsTo } = await siteAfter((node) => {
    node.model_observations.tool_use_errors = [];
    node.lessons = {};
  });
  for (const address of [FAILURE, LESSON]) expect(leadsTo(address)).toMatch(/^activity\/\?node=\w+#e\d+$/);
});
