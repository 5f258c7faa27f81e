// Runs a script of this folder, or a tool from node_modules, under a recent Node: `node scripts/run.mjs NAME [ARGS]`.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { isRecent, relaunch } from "../bin/recent-node.mjs";

if (isRecent(process.versions.node)) {
  const [name = "", ...args] = process.argv.slice(2);
  const folder = dirname(fileURLToPath(import.meta.url));
  const script = [join(folder, `${name}.ts`), join(folder, name, "main.ts")].find((file) => existsSync(file));
  const PATH = [dirname(process.execPath), join(folder, "../node_modules/.bin"), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, ASTRO_TELEMETRY_DISABLED: "1" };
  const { status, error } = script
    ? spawnSync(process.execPath, [script, ...args], { stdio: "inherit", env })
    : spawnSync(name, args, { stdio: "inherit", env, shell: process.platform === "win32" });
  if (error) console.error(`${name} cannot be run: ${error.message}\nRun "npm ci" first.`);
  process.exitCode = status ?? 1;
} else {
  process.exitCode = await relaunch();
}
