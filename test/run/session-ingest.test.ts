import { appendFileSync, cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ensureDatabase } from "../../pipeline/run/database.ts";
import { ingestSession } from "../../pipeline/run/ingest/index.ts";
import { TestBrain } from "../support/brain.ts";
import { history } from "../support/history.ts";
import { put } from "../support/scratch.ts";
import { claudeSession, codexSession, type SessionBuilder } from "../support/sessions/index.ts";
import { chat } from "./team.ts";

const RUNS = { seed: 20_261_230, numRuns: Number(process.env.PI_BRAIN_TEST_RUNS ?? 6), endOnFailure: true };

/** Does what a hook does in a large brain, and says whether the work over all nodes was left out. */
async function hook(machine: TestBrain, session: SessionBuilder, text = session.text()) {
  const file = join(machine.sessions, session.fileName);
  put(file, text);
  performance.clearMeasures();
  await ingestSession(machine.brain, [file], machine.context, 0);
  return performance.getEntriesByName("deriveCards").length === 0;
}

function spawned(name: string, parent: SessionBuilder) {
  const child = codexSession({ name, cwd: parent.cwd, start: "2026-03-02T19:00:20Z" });
  const source = { subagent: { thread_spawn: { parent_thread_id: parent.id, agent_nickname: name } } };
  Object.assign((child.records[0] as { payload: object }).payload, { source });
  return child.prompt(`Look into ${name}`).reply("Found it.");
}

function forkOf(original: SessionBuilder, lines: number, name: string) {
  const fork = claudeSession({ name, cwd: original.cwd, start: "2026-03-09T09:00:00Z" });
  fork.records = original.records.slice(0, lines).map((record) => ({ ...(record as object), sessionId: fork.id }));
  return fork.prompt(`Try ${name} another way.`).reply("Tried.");
}

/** It shows a remote, which gives the folder's project another name. */
const pushing = () =>
  claudeSession({ name: "push", cwd: "/home/dev/project-0", start: "2026-03-04T09:00:00Z" })
    .prompt("Push the fix")
    .shell("git commit -m Fix", { result: "[fix-the-cart-total 1a2b3c4] Fix\n 1 file changed" })
    .pause(20)
    .prompt("Now push it")
    .shell("git push", { result: "To github.com:acme/shop.git\n   1a2b3c4..5d6e7f8  main -> main" })
    .reply("Pushed.");

async function begun() {
  const machine = new TestBrain();
  put(join(machine.dir, "lessons/everywhere/uv.md"), "---\nwhen: { command: pytest }\n---\nRun pytest through uv.\n");
  put(join(machine.dir, "lessons/shop/cents.md"), "---\nproject: ~/project-0\n---\nStore prices in cents.\n");
  await machine.ingest(chat("first", "/home/dev/project-0"));
  return machine;
}

const AT_ONCE = ["nodes", "activity_events", "sessions", "failure_patterns", "project_brains", "episodes", "nodes_fts"];

test("hooks keep sessions and briefings as a rebuild has them, and the next command everything", async () => {
  const [pi, claude, codex] = history(3);
  const [child, fork] = [spawned("child", codex), forkOf(claude, 5, "fork")];
  const all = [pi, claude, codex, child, spawned("grandchild", child), fork, forkOf(fork, 7, "again"), pushing()];
  const step = fc.record({
    session: fc.nat(all.length - 1),
    percent: fc.integer({ min: 20, max: 160 }),
    rewritten: fc.constantFrom(false, false, false, true),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 14 }), async (steps) => {
      const machine = await begun();
      const deferred: boolean[] = [];
      for (const { session, percent, rewritten } of steps) {
        const text = all[session].text().replaceAll("Decimal", rewritten ? "Fraction" : "Decimal");
        deferred.push(await hook(machine, all[session], text.slice(0, Math.round((text.length * percent) / 100))));
      }
      expect(deferred.filter((was) => !was).length).toBeLessThanOrEqual(1);
      const [early, episodes] = [machine.tables(), machine.files("projects").filter((file) => /episodes/.test(file))];
      await ensureDatabase(machine.brain, machine.context);
      const updated = machine.tables();
      await machine.rebuild();
      const rebuilt = machine.tables();
      expect(updated).toEqual(rebuilt);
      for (const table of AT_ONCE) expect(early[table], table).toEqual(rebuilt[table]);
      expect(episodes).toEqual(machine.column("SELECT file FROM episodes ORDER BY 1"));
    }),
    RUNS,
  );
});

test("a project that a session renames keeps its lessons for the next session", async () => {
  const machine = await begun();
  expect(await hook(machine, pushing())).toBe(false);
  expect(machine.value("SELECT markdown FROM project_brains WHERE project = 'github.com/acme/shop'")).toContain(
    "cents",
  );
});

test("a file that a hook has read is not read again, and the others stay known", async () => {
  const machine = await begun();
  expect(await hook(machine, chat("second"))).toBe(true);
  expect((await machine.ingest()).files).toMatchObject({ read: 0, unchanged: 2 });
});

test.each<[string, (machine: TestBrain) => unknown]>([
  ["a node was removed", (machine) => rmSync(join(machine.dir, machine.files("nodes")[0]))],
  ["a card was added", ({ dir }) => put(join(dir, "lessons/everywhere/small.md"), "Keep commits small.\n")],
  ["the config changed", (machine) => machine.configure("projects:\n  aliases:\n    shop: [~/project-0]\n")],
  ["brain.db was deleted", ({ dir }) => rmSync(join(dir, "brain.db"))],
  ["the catalog was damaged", ({ dir }) => appendFileSync(join(dir, ".cache/catalog.db"), "garbage")],
  [
    "nodes were pulled",
    async ({ dir }) => {
      const other = new TestBrain();
      await other.ingest(...history(1));
      for (const name of ["nodes", "activity"]) cpSync(join(other.dir, name), join(dir, name), { recursive: true });
    },
  ],
])("a hook looks at the whole brain after %s", async (_, change) => {
  const machine = await begun();
  await change(machine);
  expect(await hook(machine, chat("second"))).toBe(false);
  const updated = machine.tables();
  await machine.rebuild();
  expect(updated).toEqual(machine.tables());
});

test("a node that was edited in place is picked up by the next command", async () => {
  const machine = await begun();
  const [file] = machine.files("nodes");
  writeFileSync(join(machine.dir, file), machine.read(file).replace('"summary": "', "$&Edited. "));
  await hook(machine, chat("second"));
  await ensureDatabase(machine.brain, machine.context);
  expect(machine.value("SELECT count(*) FROM nodes WHERE summary LIKE 'Edited.%'")).toBe(1);
});
