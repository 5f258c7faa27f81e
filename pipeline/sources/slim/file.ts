import { readBytes } from "../input/bytes.ts";
import { type Line, LineSplitter } from "../input/lines.ts";
import { parseLine } from "../input/records.ts";
import type { Redactor, Room } from "../redact/index.ts";
import { Slimmer } from "./record.ts";

/** GitHub refuses a file of 100 MB. */
export const MAX_COPY_BYTES = 90 * 2 ** 20;

async function* linesOf(path: string): AsyncGenerator<Line> {
  const splitter = new LineSplitter();
  for await (const chunk of readBytes(path)) yield* splitter.split(chunk);
  const last = splitter.end();
  if (last) yield last;
}

/**
 * A session file's text, redacted and slimmed, each record on the line where it was. A line that cannot be parsed
 * cannot be redacted with certainty, and becomes blank. Undefined when the result would be too large to push.
 */
export async function slimFile(
  path: string,
  redactor: Redactor,
  roomAt: (line: number) => Room,
): Promise<string | undefined> {
  const slimmer = new Slimmer(redactor);
  const parts: string[] = [];
  let [written, bytes] = [0, 0];
  let previous: { raw: Buffer | undefined; text: string } | undefined;
  for await (const line of linesOf(path)) {
    const { records } = parseLine(line);
    let text = records.map((record) => JSON.stringify(slimmer.record(record, roomAt(line.number)))).join("");
    // A reader takes two equal lines in a row for one line written twice.
    if (previous?.raw && line.bytes?.equals(previous.raw)) text = previous.text;
    else if (text !== "" && text === previous?.text) text += " ";
    previous = { raw: line.bytes, text };
    parts.push("\n".repeat(line.number - written - 1), text, "\n");
    bytes += Buffer.byteLength(text) + line.number - written;
    written = line.number;
    if (bytes > MAX_COPY_BYTES) return undefined;
  }
  return parts.join("");
}
