import type { Problem } from "../model/errors.ts";
import { FORMAT } from "../model/format.ts";
import { contentHash } from "../model/ids.ts";
import type { RecordKind } from "../model/record.ts";
import { compareText } from "../model/words.ts";
import { jsonText, listFiles, readJson } from "./files.ts";
import { monthFolder } from "./nodes.ts";

export type Stored<Value> = Value & { file: string };

/** A record is named by its content, so two machines never write different things to one file. */
export function encodeRecord<Value extends { at: string }>(
  kind: RecordKind<Value>,
  value: Value,
): { file: string; text: string } {
  const text = jsonText({ format: FORMAT, ...kind.schema.parse(value) });
  return { file: `records/${kind.name}/${monthFolder(value.at)}/${contentHash(text)}.json`, text };
}

/** All records of one kind, oldest first. */
export function readRecords<Value extends { at: string }>(
  dir: string,
  kind: RecordKind<Value>,
): { records: Stored<Value>[]; problems: Problem[] } {
  const records: Stored<Value>[] = [];
  const problems: Problem[] = [];
  for (const file of listFiles(dir, `records/${kind.name}`, ".json")) {
    const loaded = readJson(dir, file, kind.schema);
    if ("value" in loaded) records.push({ ...loaded.value, file });
    else problems.push(loaded.problem);
  }
  records.sort((a, b) => Date.parse(a.at) - Date.parse(b.at) || compareText(a.file, b.file));
  return { records, problems };
}
