import { isUtf8 } from "node:buffer";
import { LIMITS, megabytes } from "../limits.ts";
import { brokenLimit, type Fields, isFields, parseUnmeasured } from "./json.ts";
import type { Line } from "./lines.ts";
import { recoverRecords } from "./recover.ts";

export interface ParsedLine {
  records: Fields[];
  problem?: string;
}

function parseDamaged(text: string, unfinished: boolean): ParsedLine {
  const { records, lost } = recoverRecords(text);
  if (lost && records.length > 0) return { records, problem: "part of the line is damaged; the rest was read" };
  if (lost && unfinished) return { records, problem: "the last line is unfinished; it is read once it is complete" };
  if (lost) return { records, problem: "the line is not a JSON object and was skipped" };
  if (records.length > 1) return { records, problem: `${records.length} records share the line; all were read` };
  if (text.includes("\0")) return { records, problem: "the line is padded with NUL bytes, which were skipped" };
  return { records };
}

export function parseLine({ bytes, unfinished }: Line): ParsedLine {
  if (!bytes) return { records: [], problem: `the line is over ${megabytes(LIMITS.lineBytes)} and was skipped` };
  const text = bytes.toString();
  const limit = brokenLimit(text);
  if (limit) return { records: [], problem: `the line ${limit} and was skipped` };
  const value = text.trimEnd().endsWith("}") ? parseUnmeasured(text) : undefined;
  if (!isFields(value)) return parseDamaged(text, unfinished);
  if (isUtf8(bytes)) return { records: [value] };
  return { records: [value], problem: "the line is not valid UTF-8; its bad bytes were read as U+FFFD" };
}
