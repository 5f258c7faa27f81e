// Preloaded into each measured Node process: at exit it reports its peak memory and the durations of its stages.
import childProcess from "node:child_process";
import { appendFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { isMainThread } from "node:worker_threads";

const file = process.env.PI_BRAIN_BENCH_REPORT;
if (file && isMainThread) {
  // Astro is started with an environment of its own, and must report too.
  const { spawn } = childProcess;
  /** @type {(program: string, args: string[], options: childProcess.SpawnOptions) => childProcess.ChildProcess} */
  const probed = (program, args, options) => {
    const env = { ...options.env, PI_BRAIN_BENCH_REPORT: file, NODE_OPTIONS: process.env.NODE_OPTIONS };
    return spawn(program, args, program === process.execPath ? { ...options, env } : options);
  };
  Object.assign(childProcess, { spawn: probed });
  syncBuiltinESMExports();
  process.on("exit", () => {
    const stages = performance.getEntriesByType("measure").map(({ name, duration }) => [name, duration / 1000]);
    appendFileSync(file, `${JSON.stringify({ megabytes: process.resourceUsage().maxRSS / 1000, stages })}\n`);
  });
}
