import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import {
  accessSync,
  chmodSync,
  constants,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { BrainError } from "../model/errors.ts";

/** The text of a file that belongs to the user, exactly, with any byte-order mark. Undefined if there is none. */
export function readUserFile(file: string): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const bytes = stats.isFile() ? readFileSync(file) : undefined;
  if (bytes && isUtf8(bytes) && !bytes.includes(0)) return bytes.toString("utf8");
  throw new BrainError(
    `${file} is not a file of UTF-8 text.`,
    "Save it as UTF-8 and run this again. It was not changed.",
  );
}

/** Where a link leads, even if nothing is there yet. */
function targetOf(file: string): string {
  if (!lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  return targetOf(resolve(realpathSync(dirname(file)), readlinkSync(file)));
}

/** Throws if the file is there and read-only. Replacing it whole would get round that. */
export function assertWritable(file: string): void {
  if (statSync(file, { throwIfNoEntry: false })) accessSync(file, constants.W_OK);
}

/** Replaces the text in one step, or removes the file. A link stays a link, and the permissions stay. */
export function writeUserFile(file: string, text: string | undefined, modeIfNew?: number): void {
  assertWritable(file);
  const target = targetOf(file);
  if (text === undefined) {
    rmSync(target, { force: true });
    return;
  }
  const mode = statSync(target, { throwIfNoEntry: false })?.mode ?? modeIfNew;
  const temporary = `${target}.${randomUUID()}.tmp`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(temporary, text, { mode });
    if (mode !== undefined) chmodSync(temporary, mode);
    renameSync(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
}
