import type { Said } from "./transcript.ts";

/** Spec Kit's commands, for any agent, expand to a long template that opens with the command's arguments. */
const SPEC_KIT = /^## User Input\s{1,9}```text\r?\n([^`]{0,20000})```\s{1,9}You \*\*MUST\*\* consider the user input/;

/** A prompt, unless it is a command's template that the agent expanded and saved as if it had been typed. */
export function promptOrTemplate(text: string, form: "prompt" | "steering"): Said {
  const input = SPEC_KIT.exec(text.trimStart())?.[1];
  if (input === undefined) return { form, text };
  return input.trim() ? { form: "brief", text: input } : { form: "context", text };
}
