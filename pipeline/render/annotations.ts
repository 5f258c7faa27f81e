import type { Problem } from "../model/errors.ts";

function encoded(text: string, special: RegExp): string {
  return text.replace(special, encodeURIComponent);
}

/** A workflow command that makes GitHub show a problem at its line. `folder` is the brain's path in the repository. */
export function annotation({ file, line = 1, reason }: Problem, folder: string): string {
  return `::error file=${encoded(folder + file, /[%\r\n:,]/g)},line=${line}::${encoded(reason, /[%\r\n]/g)}`;
}
