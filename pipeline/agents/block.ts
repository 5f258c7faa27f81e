import { BrainError } from "../model/errors.ts";
import { CONTEXT_BEGIN, CONTEXT_END } from "../model/markers.ts";

export interface Markers {
  begin: string;
  end: string;
}

export const MARKDOWN_MARKERS: Markers = { begin: CONTEXT_BEGIN, end: CONTEXT_END };

/** Where the block stands, with the end of its last line. Markers count only at the start of a line, outside code fences. */
function findBlock(file: string, text: string, { begin, end }: Markers): [number, number] | undefined {
  const found: { opens: boolean; start: number; stop: number }[] = [];
  let fence = "";
  for (const { 0: line, index } of text.matchAll(/[^\n]*\n|[^\n]+/g)) {
    const mark = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/.exec(line)?.[1];
    const start = index + (line.startsWith("\uFEFF") ? 1 : 0);
    const opens = text.startsWith(begin, start);
    if (mark) fence = fence === "" ? mark : mark.startsWith(fence) ? "" : fence;
    else if (fence === "" && (opens || line.startsWith(end))) {
      const rest = line.slice(end.length);
      found.push({ opens, start, stop: index + (rest.trim() === "" ? line.length : end.length) });
    }
  }
  const [first, last] = found;
  if (!first && fence === "") return undefined;
  if (found.length === 2 && first?.opens && last?.opens === false) return [first.start, last.stop];
  throw new BrainError(
    first
      ? `${file} does not have exactly one "${begin}" followed by one "${end}".`
      : `${file} has a code fence that is never closed.`,
    "Mend that by hand and run this again. The file was not changed.",
  );
}

/** The text with `block` in place of the marked block, or else at its end. `block` has the markers and ends a line. */
export function withBlock(file: string, text: string, block: string, markers: Markers): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const own = block.replaceAll("\n", newline);
  const span = findBlock(file, text, markers);
  if (span) return text.slice(0, span[0]) + own + text.slice(span[1]);
  return text === "" ? own : text + newline.repeat(text.endsWith("\n") ? 1 : 2) + own;
}

export function withoutBlock(file: string, text: string, markers: Markers): string {
  const span = text.includes(markers.begin) ? findBlock(file, text, markers) : undefined;
  return span ? text.slice(0, span[0]).replace(/(?<=\n)\r?\n$/, "") + text.slice(span[1]) : text;
}
