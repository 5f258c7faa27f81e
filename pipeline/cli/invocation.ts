import type { Command } from "commander";
import { type RunContext, runContext } from "../run/context.ts";
import { type Brain, openBrain } from "../store/brain.ts";
import { locateBrain } from "../store/locate.ts";
import { Output } from "./output.ts";

export interface Invocation {
  brain: Brain;
  output: Output;
  context: RunContext;
}

/** What every command starts from: the brain that --brain names, and a voice that honours --json. */
export function invocation(command: Command): Invocation {
  const { brain, json = false } = command.optsWithGlobals<{ brain?: string; json?: boolean }>();
  const output = new Output(json);
  const context = runContext({ say: (message) => output.say(message), progress: output.progress.bind(output) });
  return { brain: openBrain(locateBrain(brain)), output, context };
}

/** Adds example command lines to a command's help. */
export function withExamples(command: Command, ...lines: string[]): Command {
  return command.addHelpText("after", `\nExamples:\n${lines.map((line) => `  pi-brain ${line}`).join("\n")}`);
}
