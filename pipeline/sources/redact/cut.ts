import { LONGEST_MARK, MARK, type Range, spansOf, splitsPair } from "./spans.ts";

/** How many characters to keep from each end of a text. */
export interface Room {
  head: number;
  tail: number;
}

/** The part to drop so that a text fits, if any. It takes in whole any mark or character that it touches. */
export function excess(text: string, { head, tail }: Room): Range | undefined {
  if (text.length <= head + tail) return undefined;
  return { start: unitAround(text, head).start, end: unitAround(text, text.length - tail).end };
}

/** The mark or surrogate pair that an offset would split, or else the empty range there. */
function unitAround(text: string, offset: number): Range {
  if (splitsPair(text, offset)) return { start: offset - 1, end: offset + 1 };
  const from = Math.max(0, offset - LONGEST_MARK);
  const marks = spansOf(MARK, text.slice(from, offset + LONGEST_MARK), "mark");
  const mark = marks.find(({ start, end }) => from + start < offset && offset < from + end);
  return mark ? { start: from + mark.start, end: from + mark.end } : { start: offset, end: offset };
}

/** Always a fresh string: V8 keeps a slice, or a `+` of slices, as a view that holds the whole parent in memory. */
export function without(text: string, dropped: Range | undefined): string {
  if (!dropped) return [text.slice(0, 1), text.slice(1)].join("");
  return [text.slice(0, dropped.start), "…", text.slice(dropped.end)].join("");
}
