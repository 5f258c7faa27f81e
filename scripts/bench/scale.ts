import { rmSync } from "node:fs";
import { join } from "node:path";
import { readDatabase } from "../../pipeline/db/connection.ts";
import { figure } from "../../pipeline/model/words.ts";
import { measureSite } from "./browser.ts";
import { generateHugeSession, generateSessions, LIGHT } from "./generate.ts";
import { sessionStart } from "./hook.ts";
import { type Bench, type Finding, type Measured, piBrain, seconds, stagesOf } from "./measure.ts";

/** The size at which the site and the hook have their budgets. */
const BUDGETED_NODES = 10_000;

function cost({ seconds: time, megabytes }: Measured): string {
  return `${seconds(time)}, ${figure(Math.round(megabytes))} MB`;
}

/** Every stage on a generated brain of this many nodes. */
export async function measureScale(bench: Bench, nodes: number): Promise<Finding[]> {
  const [sessions, brain] = [join(bench.work, "scale"), join(bench.work, "scale-brain")];
  generateSessions(sessions, LIGHT, (made) => made >= nodes);
  const run = (...args: string[]): Measured => piBrain(bench, brain, args);
  const [first, idle, rebuild] = [run("ingest", sessions), run("ingest", sessions), run("rebuild")];
  const [review, report, build] = [run("review"), run("report", "--until", "2026-06-30", "--days", "7"), run("build")];
  const at = `${figure(nodes)} nodes:`;
  const budgeted = nodes === BUDGETED_NODES;
  const findings: Finding[] = [
    { work: `${at} first ingest`, measured: `${cost(first)} (${stagesOf(first)})` },
    { work: `${at} nothing new`, measured: cost(idle) },
    { work: `${at} rebuild`, measured: `${cost(rebuild)} (${stagesOf(rebuild)})` },
    { work: `${at} review`, measured: cost(review) },
    { work: `${at} report`, measured: cost(report) },
    {
      work: `${at} build`,
      measured: `${cost(build)} (${stagesOf(build)})`,
      ...(budgeted && { target: "≤ 60 s, 1.5 GB", met: build.seconds <= 60 && build.megabytes <= 1500 }),
    },
  ];
  if (budgeted) {
    const busiest = "SELECT folder FROM nodes GROUP BY 1 ORDER BY count(*) DESC LIMIT 1";
    const [folder = "~"] = readDatabase(brain, (db) => db.column<string>(busiest));
    findings.push(sessionStart(bench, brain, folder.replace("~", "/home/dev")));
    findings.push(...(await measureSite(JSON.parse(build.stdout).out)));
  }
  for (const folder of [sessions, brain]) rmSync(folder, { recursive: true });
  return findings;
}

export function measureHugeSession(bench: Bench): Finding[] {
  const path = generateHugeSession(join(bench.work, "huge"), 600e6);
  const heap = { NODE_OPTIONS: "--max-old-space-size=512" };
  const run = piBrain(bench, join(bench.work, "huge-brain"), ["ingest", path], heap);
  const { nodes, failed } = JSON.parse(run.stdout);
  const measured = `${cost(run)}, ${figure(nodes)} nodes`;
  return [{ work: "One 600 MB session", measured, target: "under a 512 MB heap", met: failed.length === 0 }];
}
