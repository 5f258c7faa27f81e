import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { isPair, isScalar, visit } from "yaml";
import type { Problem } from "../../model/errors.ts";
import { contentHash } from "../../model/ids.ts";
import { fieldsOf, isFields, numberOf, parseUnmeasured, textOf } from "../../sources/input/json.ts";
import { slimFile } from "../../sources/slim/file.ts";
import { WHOLE } from "../../sources/slim/record.ts";
import { decodeLog, readLog } from "../../store/activity.ts";
import type { Brain } from "../../store/brain.ts";
import { jsonText, listFiles } from "../../store/files.ts";
import { COLLECTED } from "../collect/file.ts";
import type { RunContext } from "../context.ts";
import type { Edits } from "./edits.ts";
import { editFrontMatter } from "./front-matter.ts";
import { mapTexts, scrubLog, verifiable } from "./scrub-json.ts";
import { Scrubber } from "./scrubber.ts";

export interface Scrub {
  edits: Edits;
  secrets: Record<string, number>;
  /** Files that could not be searched. */
  unread: Problem[];
}

/** In this order, so that each file is reached after those that it refers to or quotes. */
const FOLDERS = ["activity", "nodes", "lessons", "records", "projects", "reports", "prompts", COLLECTED];
const PASSED_OVER = /^records\/tombstone\/|^projects\/[^/]+\/brain\./;

function objectsIn(value: unknown): Record<string, unknown>[] {
  if (typeof value !== "object" || value === null) return [];
  return [...(isFields(value) ? [value] : []), ...Object.values(value).flatMap(objectsIn)];
}

/** Logs, records and episodes end their names with the start of their content's hash. */
function renamed(name: string, before: string, after: string): string {
  return name.replace(/[0-9a-f]{8,16}(?=\.jsonl?$)/, (hash) =>
    contentHash(before).startsWith(hash) ? contentHash(after).slice(0, hash.length) : hash,
  );
}

class Scrubbing {
  readonly edits: Edits = new Map();
  readonly scrubber: Scrubber;
  readonly #dir: string;
  /** The new name of each file, and the new form of each quote. */
  readonly #replaced = new Map<string, string>();

  constructor({ dir, config }: Brain) {
    this.#dir = dir;
    this.scrubber = new Scrubber(config.redact);
  }

  #text(text: string): string {
    if (/^lessons\/.*\.md$/.test(text)) return this.scrubber.cardPath(text);
    return this.#replaced.get(text) ?? this.scrubber.derived(text);
  }

  #mendQuotes(before: unknown, after: unknown): void {
    const activity = textOf(fieldsOf(fieldsOf(after).source).activity) ?? "";
    const scrubbed = this.edits.get(activity);
    const log = scrubbed ? decodeLog(activity, Buffer.from(scrubbed)) : readLog(this.#dir, activity);
    if (!("value" in log)) return;
    const originals = objectsIn(before);
    for (const [index, evidence] of objectsIn(after).entries()) {
      const [was, quote] = [textOf(originals[index]?.quote), textOf(evidence.quote)];
      if (!was || !quote || (!scrubbed && was === quote)) continue;
      const mended = verifiable(quote, log.value, numberOf(evidence.seq));
      evidence.quote = mended;
      if (mended !== was) this.#replaced.set(was, mended);
    }
  }

  #json(file: string, text: string): string {
    const value = parseUnmeasured(text);
    if (value === undefined) return this.scrubber.derived(text);
    const clean = mapTexts(value, (_name, text) => this.#text(text));
    for (const holder of objectsIn(clean)) {
      if (typeof holder.activity === "string") holder.activity = this.#replaced.get(holder.activity) ?? holder.activity;
    }
    if (JSON.stringify(clean) === JSON.stringify(value)) return text;
    if (file.startsWith("nodes/")) this.#mendQuotes(value, clean);
    return jsonText(clean);
  }

  /** A mark opens with a bracket, so a value that gets one may need quotes to stay YAML. */
  #card(text: string): string {
    const edited = editFrontMatter(
      text,
      (document) => {
        let changed = false;
        visit(document, {
          Scalar: (place, scalar, path) => {
            const pair = path.at(-1);
            if (place === "key" || typeof scalar.value !== "string") return;
            const name = isPair(pair) && isScalar(pair.key) ? String(pair.key.value) : "";
            const clean = mapTexts(scalar.value, (_name, value) => this.#text(value), name);
            changed ||= clean !== scalar.value;
            scalar.value = clean;
          },
        });
        return changed;
      },
      (body) => this.scrubber.markdown(body),
    );
    return edited ?? this.scrubber.markdown(text);
  }

  async #clean(file: string, text: string): Promise<string> {
    if (file.startsWith("activity/")) return scrubLog(text, this.scrubber);
    if (file.startsWith("lessons/")) return this.#card(text);
    if (file.endsWith(".json")) return this.#json(file, text);
    if (!file.endsWith(".jsonl")) return this.scrubber.markdown(text);
    return (await slimFile(join(this.#dir, file), this.scrubber.redactor, () => WHOLE)) ?? text;
  }

  async add(file: string, text: string): Promise<void> {
    const clean = await this.#clean(file, text);
    const name = renamed(posix.basename(file), text, clean);
    const next = file.startsWith("lessons/") ? this.scrubber.cardPath(file) : posix.join(posix.dirname(file), name);
    if (clean === text && next === file) return;
    this.edits.set(file, null).set(next, clean);
    this.#replaced.set(file, next);
  }
}

/** What must change so that no stored file holds a secret that today's rules know. It writes nothing. */
export async function planScrub(brain: Brain, context: RunContext): Promise<Scrub> {
  const scrubbing = new Scrubbing(brain);
  const unread: Problem[] = [];
  const files = FOLDERS.flatMap((folder) => listFiles(brain.dir, folder)).filter((file) => !PASSED_OVER.test(file));
  for (const [index, file] of files.entries()) {
    context.progress("Searching", index + 1, files.length);
    const bytes = readFileSync(join(brain.dir, file));
    if (isUtf8(bytes)) await scrubbing.add(file, bytes.toString());
    else unread.push({ file, reason: "not UTF-8 text; check it by hand" });
  }
  return { edits: scrubbing.edits, secrets: scrubbing.scrubber.redactor.counts, unread };
}
