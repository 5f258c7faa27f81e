#!/usr/bin/env node
import module from "node:module";
import { isRecent, knownNode, relaunch } from "./recent-node.mjs";

const args = process.argv.slice(2);

if (isRecent(process.versions.node)) {
  module.enableCompileCache();
  // Node does not strip types under node_modules, so an installed package runs its compiled form.
  const entry = import.meta.url.includes("/node_modules/") ? "../dist/pipeline/cli/main.js" : "../pipeline/cli/main.ts";
  await (await import(entry)).main(args);
} else if (args[0] === "hook") {
  // A hook never makes its agent wait for a download, and never fails.
  if (knownNode()) await relaunch();
} else {
  process.exitCode = await relaunch();
}
