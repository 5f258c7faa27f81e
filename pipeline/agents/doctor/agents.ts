import { existsSync, readFileSync } from "node:fs";
import type { Agent } from "../../model/session.ts";
import { FAILED, hookLog } from "../hooks/log.ts";
import { isChange, planInstall, planUninstall, SETUPS } from "../install/index.ts";
import type { Machine } from "../install/setup.ts";
import { launchFor } from "../launch.ts";
import { type Finding, ok, warning } from "./check.ts";

export function checkAgent(agent: Agent, machine: Machine, brainDir: string): Finding[] {
  const folder = SETUPS[agent].folder(machine);
  if (!existsSync(folder)) return [ok(`not on this machine (no ${folder})`)];
  const install = `Run "pi-brain install ${agent}".`;
  if (!planUninstall(agent, machine).some(isChange)) return [warning("pi-brain is not installed in it", install)];
  const changes = planInstall(agent, machine, launchFor(brainDir));
  const stale = changes.filter(isChange).map(({ file }) => file);
  if (stale.length === 0) return [ok(`installed in ${changes.map(({ file }) => file).join(" and ")}`)];
  return [
    warning(`${stale.join(" and ")}: incomplete, or set up for another brain, Node or copy of pi-brain`, install),
  ];
}

/** Hooks fail in silence, so this is where a person hears of it. */
export function checkHookLog(brainDir: string): Finding[] {
  const file = hookLog(brainDir);
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  const last = lines.findLast((line) => [FAILED, "done:"].includes(line.split(" ", 2)[1] ?? ""));
  if (!last) return [];
  return [last.split(" ", 2)[1] === FAILED ? warning(last, `${file} has the rest.`) : ok(last)];
}
