import { isCheck } from "../../analyze/rules/shell/roles.ts";
import { stepsOf } from "../../analyze/rules/shell/steps.ts";
import type { ErrorType } from "../../model/findings.ts";
import { stableId } from "../../model/ids.ts";
import { BEHAVIOURS } from "./behaviours.ts";
import { KNOWN_CAUSES } from "./causes.ts";
import { templateOf, unwrap } from "./template.ts";

/** Part of every pattern's id. Raise it when the same error would get another description. */
export const FINGERPRINT_VERSION = 1;

export interface Fingerprint {
  /** `failure_patterns.id`. It names the kind and the description, so neither depends on which occurrence came first. */
  id: string;
  kind: string;
  description: string;
  advice?: string | undefined;
}

/** The analyzer's words for a failure that printed nothing. */
const NO_MESSAGE = /^(?:Exit status \d{1,3}|Failed) with no message$|^\W{0,20}$|^error$/i;

const FAILS: Partial<Record<ErrorType, string>> = { test_failure: "Tests fail", build_error: "The build fails" };

function named(kind: string, description: string, advice?: string): Fingerprint {
  return { id: stableId("pattern", FINGERPRINT_VERSION, kind, description), kind, description, advice };
}

function programIn(command: string): string | undefined {
  const steps = stepsOf(command).filter(({ program }) => /^(?!for$|case$)[\w.+-]{1,40}$/.test(program));
  const main = steps.find(isCheck) ?? steps.findLast(({ role }) => role !== "setup" && role !== "look") ?? steps.at(-1);
  return main && templateOf(main.name);
}

/**
 * The pattern of an error. `command` is the shell command that failed, if it was one. It counts only where the
 * message names no cause: a time-out, or silence.
 */
export function fingerprint(type: string, message: string, command?: string): Fingerprint {
  const text = unwrap(message);
  const withProgram = (description: string): string => {
    const program = command && programIn(command);
    return program ? `${description}: \`${program}\`` : description;
  };
  const causes = Object.hasOwn(KNOWN_CAUSES, type) ? KNOWN_CAUSES[type as ErrorType] : undefined;
  for (const { says, when, advice } of causes ?? []) {
    const match = when.exec(text);
    if (!match) continue;
    const description = says.replace("$1", () => match.slice(1).find(Boolean) ?? "");
    return named(type, type === "timeout" ? withProgram(description) : description, advice);
  }
  const lead = Object.hasOwn(FAILS, type) ? FAILS[type as ErrorType] : undefined;
  if (NO_MESSAGE.test(text)) return named(type, withProgram(`${lead ?? "Fails"} with no message`));
  const template = templateOf(text);
  return named(type, lead ? `${lead}: ${template}` : template);
}

/** The pattern of a signal, if it is a fault. */
export function behaviourFingerprint(type: string, variety: string | null): Fingerprint | undefined {
  const behaviour = BEHAVIOURS.get(type);
  if (!behaviour) return undefined;
  return named(type, variety ? `${behaviour.says}: ${templateOf(unwrap(variety))}` : behaviour.says, behaviour.advice);
}
