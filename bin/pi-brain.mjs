#!/usr/bin/env node
import { spawnSync } from "node:child_process";
import module from "node:module";

if (Number.parseInt(process.versions.node, 10) < 22) {
  process.exit(spawnSync(process.env.PI_BRAIN_NODE, process.argv.slice(1), { stdio: "inherit" }).status ?? 1);
}
module.enableCompileCache();
await (await import("../pipeline/cli/main.ts")).main(process.argv.slice(2));
