import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { figure } from "../../pipeline/core/text.ts";
import { readDatabase } from "../../pipeline/db/connection.ts";
import { claudeSession } from "../../test/support/sessions/index.ts";
import { measureSite } from "./browser.ts";
import { addWork, generateHugeSession, generateSessions, LIGHT, Prose } from "./generate.ts";
import { sessionStart, toolHooks } from "./hook.ts";
import { type Bench, type Finding, type Measured, median, piBrain, seconds, stagesOf } from "./measure.ts";
import { measurePrivateSite } from "./private.ts";

/** The size at which the site and the hook have their budgets. */
const BUDGETED_NODES = 10_000;

function cost({ seconds: time, megabytes }: Measured): string {
  return `${seconds(time)}, ${figure(Math.round(megabytes))} MB`;
}

/** The time that `review` and `report` may take at this size. */
const LARGE = {
  nodes: 100_000,
  seconds: new Map([
    ["review", 7.8],
    ["report", 6.2],
  ]),
};
const ONE_SESSION = "one more session, from a hook";

/** Each piece of work by its name, for each size of brain. */
export type Runs = Map<number, Map<string, Measured>>;

/** A new session in a project that the brain has. */
function newSession(bench: Bench, folder: string): string {
  const session = claudeSession({ name: randomUUID(), start: "2026-11-30T10:00:00Z", cwd: folder });
  addWork(session, new Prose(), LIGHT);
  return session.write(join(bench.work, "new-sessions"));
}

/** The process that a hook leaves behind, without the time for which it waits for the agent to finish the file. */
function hookIngest(bench: Bench, brain: string, transcript_path: string): Measured {
  const run = piBrain(bench, brain, ["hook", "background", JSON.stringify({ transcript_path })]);
  const { wait = 0, ...stages } = run.stages;
  if (!("settle" in stages)) throw new Error(`The hook ingested nothing. See ${join(brain, "logs")}.`);
  return { ...run, stages, seconds: run.seconds - wait };
}

/** Every stage on a generated brain of this many nodes. Each result comes as it is known, since a large run is long. */
export async function* measureScale(bench: Bench, nodes: number, all: Runs): AsyncGenerator<Finding> {
  const [sessions, brain] = [join(bench.work, "scale"), join(bench.work, "scale-brain")];
  generateSessions(sessions, LIGHT, (made) => made >= nodes);
  const runs = new Map<string, Measured>();
  all.set(nodes, runs);
  const finding = (work: string, run: Measured): Finding => {
    runs.set(work, run);
    const most = nodes === LARGE.nodes ? LARGE.seconds.get(work) : undefined;
    const measured = `${cost(run)} (${stagesOf(run)})`;
    return {
      work: `${figure(nodes)} nodes: ${work}`,
      measured,
      ...(most && { target: `≤ ${most} s`, met: run.seconds <= most }),
    };
  };
  const commands = {
    "first ingest": ["ingest", sessions],
    "nothing new": ["ingest", sessions],
    review: ["review"],
    report: ["report", "--until", "2026-06-30", "--days", "7"],
    rebuild: ["rebuild"],
  };
  for (const [work, args] of Object.entries(commands)) yield finding(work, piBrain(bench, brain, args));
  const build = piBrain(bench, brain, ["build"]);
  const budget = { target: "≤ 60 s, 1.5 GB", met: build.seconds <= 60 && build.megabytes <= 1500 };
  yield { ...finding("build", build), ...(nodes === BUDGETED_NODES && budget) };

  const busiest = "SELECT folder FROM nodes GROUP BY 1 ORDER BY count(*) DESC LIMIT 1";
  const folder = readDatabase(brain, (db) => db.column<string>(busiest)[0] ?? "~").replace("~", "/home/dev");
  const ingests = Array.from({ length: bench.runs }, () => hookIngest(bench, brain, newSession(bench, folder)));
  yield finding(
    ONE_SESSION,
    median(ingests, (run) => run.seconds),
  );
  yield finding("the next command", piBrain(bench, brain, ["query", "SELECT 1"]));
  yield finding("one more session, by ingest", piBrain(bench, brain, ["ingest", newSession(bench, folder)]));
  if (nodes === BUDGETED_NODES) {
    const again = piBrain(bench, brain, ["build"]);
    const share = again.seconds / build.seconds;
    yield finding("build after it", again);
    yield { work: "  against a full build", measured: `${share.toFixed(2)} ×`, target: "≤ 0.25 ×", met: share <= 0.25 };
    yield sessionStart(bench, brain, folder);
    yield* toolHooks(bench);
    yield* await measureSite(JSON.parse(build.stdout).out);
    yield* await measurePrivateSite(bench, brain);
  }
  for (const folder of [sessions, brain]) rmSync(folder, { recursive: true });
}

/** A stage that is over sooner than this says more about the machine than about its growth. */
const LEAST_SECONDS = 0.2;

function timesOf(runs: ReadonlyMap<string, Measured>): Map<string, number> {
  const stages = Object.entries(runs.get("first ingest")?.stages ?? {});
  return new Map([...stages, ...[...runs].map(([work, run]): [string, number] => [work, run.seconds])]);
}

/** How the times grow from one size of brain to another. */
export function growthOf(all: Runs): Finding[] {
  const findings = [...all].flatMap(([nodes, runs]): Finding[] => {
    const larger = all.get(nodes * 10);
    if (!larger) return [];
    const after = timesOf(larger);
    const factors = [...timesOf(runs)]
      .filter(([, time]) => time >= LEAST_SECONDS)
      .map(([work, time]) => ({ work, factor: (after.get(work) ?? 0) / time }))
      .sort((a, b) => b.factor - a.factor);
    const measured = factors
      .slice(0, 5)
      .map(({ work, factor }) => `${work} ${factor.toFixed(1)} ×`)
      .join(", ");
    return [
      {
        work: `Ten times ${figure(nodes)} nodes`,
        measured,
        target: "≤ 12 ×",
        met: factors.every(({ factor }) => factor <= 12),
      },
    ];
  });
  const [small, large] = [1000, LARGE.nodes].map((nodes) => all.get(nodes)?.get(ONE_SESSION)?.seconds);
  if (!small || !large) return findings;
  const measured = `${(large / small).toFixed(1)} ×`;
  return [
    ...findings,
    { work: "One session, 100,000 against 1,000", measured, target: "≤ 2 ×", met: large <= 2 * small },
  ];
}

export function measureHugeSession(bench: Bench): Finding[] {
  const path = generateHugeSession(join(bench.work, "huge"), 600e6);
  const heap = { NODE_OPTIONS: "--max-old-space-size=512" };
  const run = piBrain(bench, join(bench.work, "huge-brain"), ["ingest", path], heap);
  const { nodes, failed } = JSON.parse(run.stdout);
  const measured = `${cost(run)}, ${figure(nodes)} nodes`;
  return [{ work: "One 600 MB session", measured, target: "under a 512 MB heap", met: failed.length === 0 }];
}
