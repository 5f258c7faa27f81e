import { BrainError, codeOf, messageOf, UsageError } from "../model/errors.ts";
import { printable, printableJson } from "../render/terminal.ts";

const SYSTEM_HINTS: [RegExp, string][] = [
  [/ENOSPC|EDQUOT|EFBIG|disk is full|disk I\/O error/, "Free some disk space and run this again. Nothing is lost."],
  [
    /EACCES|EPERM|EROFS|readonly database|unable to open/,
    "Check that you may read and write there, or use another folder.",
  ],
  [/ENOTDIR|EISDIR|EEXIST|ENOENT/, "Check the path and run this again."],
];

function hintFor(error: unknown): string | undefined {
  if (error instanceof BrainError) return error.hint;
  return SYSTEM_HINTS.find(([pattern]) => pattern.test(`${codeOf(error)} ${messageOf(error)}`))?.[1];
}

/** Prints a failure and gives the exit code. Only a fault of our own shows its stack. */
export function reportFailure(error: unknown, json: boolean): number {
  const hint = hintFor(error);
  const detail = hint === undefined && error instanceof Error ? (error.stack ?? error.message) : messageOf(error);
  const next = hint ?? "This is a fault in pi-brain. Please report it with the lines above.";
  process.stderr.write(printable(`pi-brain: ${detail}\n${next}\n`));
  if (json) process.stdout.write(`${printableJson({ error: messageOf(error), hint: next })}\n`);
  return error instanceof UsageError ? 2 : 1;
}
