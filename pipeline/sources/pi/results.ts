import { type Fields, integerOf, numberOf, textOf } from "../input/json.ts";
import type { Outcome } from "../transcript/calls.ts";
import { contentText } from "../transcript/wrappers.ts";

const EXIT = /(?:^|\n)Command exited with code (-?\d{1,10})$/;
const ABORTED = /(?:^|\n)(?:Command|(?:This )?[Oo]peration(?: was)?) aborted\.?$/;
const ENDING_CHARS = 60;

/** pi stores no exit code: a failed command's text ends with it. */
export function toolOutcome(message: Fields, shell: boolean): Outcome {
  const text = contentText(message.content).trimEnd();
  const duration = numberOf(message.durationMs);
  if (message.isError !== true) return { text, duration };
  const ending = text.slice(-ENDING_CHARS);
  const exit = shell ? EXIT.exec(ending) : null;
  if (exit) return { text: text.slice(0, -exit[0].length), failed: true, exitCode: Number(exit[1]), duration };
  if (ABORTED.test(ending)) return { text, stopped: "interrupted", duration };
  if (text.startsWith("Skipped due to queued user message")) return { text, stopped: "cancelled", duration };
  return { text, failed: true, duration };
}

/** The person's own `!command`. */
export function shellOutcome(message: Fields): Outcome {
  const stopped = message.cancelled === true ? "interrupted" : undefined;
  return { text: textOf(message.output) ?? "", exitCode: integerOf(message.exitCode), stopped };
}
