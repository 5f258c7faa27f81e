import type { Command } from "commander";
import { planInstall, SETUPS } from "../../agents/install/index.ts";
import { launchFor } from "../../agents/launch.ts";
import type { Agent } from "../../model/session.ts";
import { carryOut, withAgent } from "../agent-changes.ts";
import { invocation, withExamples } from "../invocation.ts";

export function define(command: Command): void {
  withAgent(command)
    .description("connect an agent to this brain, keeping its other settings")
    .action((agent: Agent, { dryRun = false }: { dryRun?: boolean }) => {
      const { brain, output, context } = invocation(command);
      const launch = launchFor(brain.dir);
      if (/[/\\]_npx[/\\]/.test(launch.bin)) {
        output.say("This pi-brain runs from npx's cache, which npm may empty. Install it for good and run this again.");
      }
      carryOut(output, planInstall(agent, context, launch), dryRun, {
        changed: `${SETUPS[agent].next}\nBrain: ${brain.dir}`,
        same: `Nothing changed: ${agent} is connected to ${brain.dir} already.`,
      });
    });
  withExamples(command, "install claude-code", "install pi --brain ~/brain", "install codex --dry-run");
}
