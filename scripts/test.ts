import { spawnSync } from "node:child_process";
import { ensureChromium } from "./chromium.ts";

const env = { ...process.env, PI_BRAIN_TEST_CHROMIUM: ensureChromium() };
const args = ["node_modules/vitest/vitest.mjs", "run", ...process.argv.slice(2)];
process.exitCode = spawnSync(process.execPath, args, { stdio: "inherit", env }).status ?? 1;
