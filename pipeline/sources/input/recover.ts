import { LIMITS } from "../limits.ts";
import { type Fields, isEscaped, parseFields, stringEnd } from "./json.ts";

export interface Recovery {
  records: Fields[];
  /** Some of the line could not be read. */
  lost: boolean;
}

/** What may stand between records: white space, NUL padding, a byte-order mark, the end-of-file mark of DOS. */
function isPadding(code: number): boolean {
  return code <= 0x20 || code === 0xfeff;
}

/** The index after the brace that closes the one at `start`. */
function objectEnd(text: string, start: number): number | undefined {
  let depth = 0;
  for (let index = start; index < text.length; index++) {
    const char = text[index];
    if (char === '"') index = stringEnd(text, index);
    else if (char === "{") depth++;
    else if (char === "}" && --depth === 0) return index + 1;
  }
  return undefined;
}

/** The index of the brace that opens the one before `end`. */
function objectStart(text: string, end: number, limit: number): number | undefined {
  let depth = 0;
  let quoted = false;
  for (let index = end - 1; index >= limit; index--) {
    const char = text[index];
    if (char === '"' && !isEscaped(text, index)) quoted = !quoted;
    else if (quoted) continue;
    else if (char === "}") depth++;
    else if (char === "{" && --depth === 0) return index;
  }
  return undefined;
}

/** A torn record can end with one of its own inner objects, which must not pass for a record. */
function isInner(record: Fields, before: string | undefined): boolean {
  const linked = "parentId" in record || "parentUuid" in record || ("payload" in record && "timestamp" in record);
  return !linked && (before === ":" || before === "," || before === "[" || before === " ");
}

/** Takes whole records from both ends of a line that is not one JSON value. A crash leaves its damage between them. */
export function recoverRecords(text: string): Recovery {
  const front: Fields[] = [];
  const back: Fields[] = [];
  let start = 0;
  let end = text.length;
  for (;;) {
    while (start < end && isPadding(text.charCodeAt(start))) start++;
    const next = text[start] === "{" ? objectEnd(text, start) : undefined;
    const record = next === undefined ? undefined : parseFields(text.slice(start, next));
    if (next === undefined || !record) break;
    front.push(record);
    start = next;
  }
  // A torn string hides what follows it from the line's measure, so each record is measured and their sum is bounded.
  while (back.length < 2 || text.length - end < LIMITS.unmeasuredChars) {
    while (start < end && isPadding(text.charCodeAt(end - 1))) end--;
    const next = start < end && text[end - 1] === "}" ? objectStart(text, end, start) : undefined;
    const record = next === undefined ? undefined : parseFields(text.slice(next, end));
    if (next === undefined || !record || isInner(record, text[next - 1])) break;
    back.push(record);
    end = next;
  }
  return { records: front.concat(back.reverse()), lost: start < end };
}
