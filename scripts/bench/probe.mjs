// Preloaded into each measured Node process: at exit it reports its peak memory and the durations of its stages.
import { appendFileSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

const file = process.env.PI_BRAIN_BENCH_REPORT;
if (file && isMainThread) {
  process.on("exit", () => {
    const stages = performance.getEntriesByType("measure").map(({ name, duration }) => [name, duration / 1000]);
    appendFileSync(file, `${JSON.stringify({ megabytes: process.resourceUsage().maxRSS / 1000, stages })}\n`);
  });
}
