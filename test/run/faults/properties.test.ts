import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type BuildOptions, buildSite } from "../../../pipeline/run/build.ts";
import { forget } from "../../../pipeline/run/forget/forget.ts";
import { remember } from "../../../pipeline/run/remember.ts";
import { report } from "../../../pipeline/run/report.ts";
import { review } from "../../../pipeline/run/review.ts";
import { hashesIn } from "../../site/output.ts";
import { TestBrain } from "../../support/brain.ts";
import { history } from "../../support/history.ts";
import { put } from "../../support/scratch.ts";
import { claudeSession, type SessionBuilder } from "../../support/sessions/index.ts";

const RUNS = { seed: 20_260_302, numRuns: Number(process.env.PI_BRAIN_TEST_RUNS ?? 5), endOnFailure: true };

function forkOf(original: SessionBuilder, lines: number, name: string) {
  const fork = claudeSession({ name, cwd: original.cwd, start: "2026-03-09T09:00:00Z" });
  fork.records = original.records.slice(0, lines).map((record) => ({ ...(record as object), sessionId: fork.id }));
  return fork.prompt(`Try ${name} another way.`).reply("Tried.", { input: name.length * 1000 });
}

/** Three agents' sessions, a fork of one, and a fork of that fork. */
function sessions() {
  const all = history(3);
  const fork = forkOf(all[1] as SessionBuilder, 5, "fork");
  return [...all, fork, forkOf(fork, 7, "second fork")];
}

const TOTALS = [
  "SELECT model, sum(input_tokens), sum(output_tokens), sum(cache_read_tokens), round(sum(cost), 6) FROM model_usage GROUP BY 1",
  "SELECT event_type, source, count(*) FROM activity_events GROUP BY 1, 2",
  "SELECT error_type, count(*) FROM tool_errors GROUP BY 1",
  "SELECT count(*) FROM nodes",
];
const totals = (machine: TestBrain) => TOTALS.map((sql) => machine.rows(sql));

/** A session, and the share of its bytes that have arrived. */
const piece = fc.record({ index: fc.nat(4), share: fc.integer({ min: 5, max: 130 }).map((percent) => percent / 100) });

function arrive(machine: TestBrain, all: SessionBuilder[], { index, share }: { index: number; share: number }) {
  const session = all[index] as SessionBuilder;
  put(join(machine.sessions, session.fileName), session.text().slice(0, Math.round(session.text().length * share)));
  return machine.ingest();
}

test("any order, any pieces and any split between two machines give the same totals", async () => {
  const all = sessions();
  const whole = new TestBrain();
  await whole.ingest(...all);
  const steps = fc.array(fc.tuple(fc.boolean(), piece), { minLength: 3, maxLength: 7 });
  await fc.assert(
    fc.asyncProperty(steps, fc.shuffledSubarray(all, { minLength: all.length }), async (early, order) => {
      const [here, there] = [new TestBrain(), new TestBrain()];
      await there.ingest();
      for (const [elsewhere, step] of early) await arrive(elsewhere ? there : here, all, step);
      for (const session of order) await here.ingest(session);
      // What a sync does with the other machine's versions, where their numbers are taken.
      for (const file of there.files("nodes"))
        put(join(here.dir, file.replace(/-v(\d+)/, "-v9$1")), there.read(file).replace(/"version": /, "$&9"));
      for (const file of there.files("activity")) cpSync(join(there.dir, file), join(here.dir, file));
      await here.ingest();
      expect(totals(here)).toEqual(totals(whole));
    }),
    RUNS,
  );
});

const change = fc.oneof(
  { weight: 5, arbitrary: piece },
  fc.record({ remove: fc.nat() }),
  fc.record({ edit: fc.nat() }),
  fc.record({ rewrite: fc.nat(4) }),
  fc.record({ forget: fc.nat(4) }),
  fc.record({ alias: fc.constantFrom("one", "two") }),
  { weight: 3, arbitrary: fc.record({ command: fc.constantFrom("review", "report", "remember", "card") }) },
);
type Change = typeof change extends fc.Arbitrary<infer Value> ? Value : never;

function runCommand(machine: TestBrain, command: string) {
  const { brain, context } = machine;
  if (command === "review") return review(brain, {}, context);
  if (command === "report") return report(brain, { until: "2026-03-03" }, context);
  if (command === "remember") return remember(brain, machine.home, { text: "Store prices in cents" }, context);
  const card = "---\nwhen: { command: pytest }\n---\nRun pytest through uv.\n";
  return put(join(machine.dir, `lessons/everywhere/uv-${machine.files("lessons").length}.md`), card);
}

async function apply(machine: TestBrain, all: SessionBuilder[], step: Change) {
  const files = machine.files("nodes");
  const pick = (number: number) => files[number % files.length] ?? "";
  if ("index" in step) await arrive(machine, all, step);
  else if ("alias" in step) machine.configure(`projects:\n  aliases:\n    ${step.alias}: [~/project-1]\n`);
  else if ("command" in step) await runCommand(machine, step.command);
  else if ("forget" in step) await forget(machine.brain, { sessions: [all[step.forget].id] }, machine.context);
  else if ("rewrite" in step) {
    put(join(machine.sessions, all[step.rewrite].fileName), all[step.rewrite].text().replaceAll("Decimal", "Fraction"));
    await machine.ingest();
  } else if (files.length === 0) return;
  else if ("remove" in step) rmSync(join(machine.dir, pick(step.remove)));
  else put(join(machine.dir, pick(step.edit)), machine.read(pick(step.edit)).replace('"summary": "', "$&Edited. "));
  await machine.ingestWith({ paths: [machine.home] });
}

test("an updated database equals a rebuilt one, whatever grows, forks, is rewritten or is forgotten", async () => {
  const all = sessions();
  await fc.assert(
    fc.asyncProperty(fc.array(change, { minLength: 8, maxLength: 12 }), async (changes) => {
      const machine = new TestBrain();
      await machine.ingest(...all.slice(2));
      for (const step of changes) {
        // `forget` rebuilds, which would hide what went wrong before it.
        if ("forget" in step) await expectAsRebuilt(machine);
        await apply(machine, all, step);
      }
      await expectAsRebuilt(machine);
    }),
    RUNS,
  );
});

async function expectAsRebuilt(machine: TestBrain) {
  const updated = machine.tables();
  await machine.rebuild();
  expect(updated).toEqual(machine.tables());
}

test("a site that was built step by step equals one that was built at once", async () => {
  const all = sessions();
  const edition = fc.oneof(
    { weight: 4, arbitrary: fc.constant<BuildOptions>({}) },
    fc.constantFrom<BuildOptions>(
      { publish: "metrics" },
      { publish: "summaries" },
      { maxBytes: 1 },
      { base: "/team/" },
    ),
  );
  const step = fc.tuple(change, edition);
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 4 }), async (steps) => {
      const machine = new TestBrain();
      await machine.ingest(...all.slice(2));
      const build = (name: string, options: BuildOptions) =>
        buildSite(machine.brain, { out: join(machine.root, name), ...options }, machine.context);
      await build("stepwise", {});
      for (const [at, [next, options]] of steps.entries()) {
        await apply(machine, all, next);
        machine.now = new Date(machine.now.getTime() + 3_600_000);
        const [stepwise, whole] = [await build("stepwise", options), await build(`whole-${at}`, options)];
        expect(hashesIn(stepwise.out)).toEqual(hashesIn(whole.out));
      }
    }),
    { ...RUNS, numRuns: Math.ceil(RUNS.numRuns / 2) },
  );
});
