import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchArguments, launchFor } from "../../pipeline/agents/launch.ts";
import { type Bench, type Finding, median } from "./measure.ts";

const TARGET_MS = 100;
const PAIRS = 21;

/** Times `hook session-start` for a project's folder against a Node that does nothing, in turns. */
export function sessionStart({ work }: Pick<Bench, "work">, brain: string, projectFolder: string): Finding {
  const env = { PATH: process.env.PATH, HOME: join(work, "home"), TMPDIR: work };
  mkdirSync(env.HOME, { recursive: true });
  // Not `node -e`, which loads more than running a file does.
  const empty = join(work, "empty.mjs");
  writeFileSync(empty, "");
  const input = JSON.stringify({ hook_event_name: "SessionStart", source: "startup", cwd: projectFolder });

  function time(args: string[]): { ms: number; stdout: string } {
    const start = performance.now();
    const { stdout } = spawnSync(process.execPath, args, { env, input, encoding: "utf8" });
    return { ms: performance.now() - start, stdout };
  }

  const hook = launchArguments(launchFor(brain), "hook", "session-start");
  // A hook exits 0 even when it fails, so only its output shows that it worked. This run also fills Node's compile cache.
  const first = time(hook);
  if (!first.stdout.includes("additionalContext")) throw new Error(`${brain} has no context for ${projectFolder}.`);
  const pairs = Array.from({ length: PAIRS }, () => ({ bare: time([empty]).ms, hook: time(hook).ms }));
  const bare = median(pairs.map((pair) => pair.bare));
  const over = median(pairs.map((pair) => pair.hook - pair.bare));
  return {
    work: "Session-start hook",
    measured: `${over.toFixed(0)} ms over Node's ${bare.toFixed(0)} ms; the very first run, ${(first.ms - bare).toFixed(0)} ms over`,
    target: `${TARGET_MS} ms over Node`,
    met: over <= TARGET_MS,
  };
}
