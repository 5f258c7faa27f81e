import { BEHAVIOURS } from "../calls/fingerprint.ts";
import { isCheck } from "../calls/roles.ts";
import { stepsOf } from "../calls/shell.ts";
import { TOOL_PREFIX, templateOf, unwrap } from "../calls/template.ts";
import type { ErrorType } from "../core/findings.ts";
import { stableId } from "../core/ids.ts";
import { KNOWN_CAUSES } from "./causes.ts";

const FILE_NAME =
  /(?<![\w.-])[\w.-]{1,120}\.(?:[cm]?[jt]sx?|py[ci]?|rs|go|rb|java|kts?|cs|cc|cpp|hpp|[ch]|swift|php|sh|md|txt|jsonl?|ya?ml|toml|lock|html|css|sql|xml|csv|log|png)\b(?![.(]\w)/g;
const NO_MESSAGE = /^(?:Exit status \d{1,3}|Failed) with no message$|^\W{0,20}$|^error$/i;

function withProgram(description: string, command: string): string {
  const steps = stepsOf(command).filter(({ program }) => /^(?!for$|case$)[\w.+-]{1,40}$/.test(program));
  const main = steps.find(isCheck) ?? steps.findLast(({ role }) => role !== "setup" && role !== "look") ?? steps.at(-1);
  const program = main && templateOf(main.name, FILE_NAME);
  return program ? `${description}: \`${program}\`` : description;
}

function describe(type: string, text: string, command: string): string {
  for (const { says, when } of (Object.hasOwn(KNOWN_CAUSES, type) && KNOWN_CAUSES[type as ErrorType]) || []) {
    const match = when.exec(text);
    if (!match) continue;
    const description = says.replace("$1", () => match.slice(1).find(Boolean) ?? "");
    return type === "timeout" ? withProgram(description, command) : description;
  }
  const lead = type === "test_failure" ? "Tests fail" : type === "build_error" ? "The build fails" : undefined;
  if (NO_MESSAGE.test(text)) return withProgram(`${lead ?? "Fails"} with no message`, command);
  return `${lead ? `${lead}: ` : ""}${templateOf(text, FILE_NAME)}`;
}

/** The id that release 0.1.0 gave this failure. `command` is the shell command that failed, if it was one. */
export function formerFailureId(type: string, message: string, command = ""): string {
  return stableId("pattern", 1, type, describe(type, unwrap(message, TOOL_PREFIX), command));
}

/** The same for a signal, if it is a fault. */
export function formerBehaviourId(type: string, variety: string | undefined): string | undefined {
  const says = BEHAVIOURS.get(type)?.says;
  const suffix = variety ? `: ${templateOf(unwrap(variety, TOOL_PREFIX), FILE_NAME)}` : "";
  return says && stableId("pattern", 1, type, says + suffix);
}
