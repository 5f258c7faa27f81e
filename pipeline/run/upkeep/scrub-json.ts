import { locateQuote } from "../../analyze/quotes.ts";
import type { ActivityLog } from "../../model/activity.ts";
import { isFields, parseUnmeasured, textOf } from "../../sources/input/json.ts";
import type { Scrubber } from "./scrubber.ts";

/** pi-brain's own ids, times and words. A broad pattern must not break what holds the brain together. */
const STRUCTURE = new Set(
  `id key keys response node nodes session_id session sessions thread from_node from_thread supersedes previous_versions
   activity card blob round words at timestamp followUpTime event_type type error_type source agent lineage status stopped form
   action level confidence basis outcome intent frequency kind via analyzer_version prompt_version
   findings job until op field origin`.split(/\s+/),
);

type Visit = (name: string, text: string) => string;

/** A copy of a stored value with `visit` applied to its texts. Inside a call's arguments, names are a session's text too. */
export function mapTexts(value: unknown, visit: Visit, name = "", foreign = false): unknown {
  if (typeof value === "string") {
    return !foreign && (STRUCTURE.has(name) || name.endsWith("_at")) ? value : visit(foreign ? name : "", value);
  }
  if (typeof value === "number" && foreign) {
    const clean = visit(name, String(value));
    return clean === String(value) ? value : clean;
  }
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, visit, name, foreign));
  if (!isFields(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => {
    const meaning = foreign && key === "value" ? (textOf(value.name) ?? textOf(value.key) ?? key) : key;
    return [foreign ? visit("", key) : key, mapTexts(item, visit, meaning, foreign || key === "arguments")];
  });
  return Object.fromEntries(entries);
}

/** Keys, lines and token counts stay as they are, and so do the totals. */
export function scrubLog(text: string, scrubber: Scrubber): string {
  const lines = text.split("\n").map((line) => {
    const entry = parseUnmeasured(line);
    if (entry === undefined) return scrubber.observed("", line);
    const clean = JSON.stringify(mapTexts(entry, (name, value) => scrubber.observed(name, value)));
    return clean === JSON.stringify(entry) ? line : clean;
  });
  return lines.join("\n");
}

/** A quote that stands in the scrubbed log: the words that no longer do give way to a cut. */
export function verifiable(quote: string, log: ActivityLog, seq: number | undefined): string {
  if (locateQuote(log, quote, seq)) return quote;
  const event = log.events[seq ?? -1];
  const within = event ? { events: [event], responses: [] } : log;
  const words = quote
    .split(/(\s+)/)
    .map((word) => (/[\p{L}\p{N}]/u.test(word) && !locateQuote(within, word) ? "…" : word));
  const pieces = words
    .join("")
    .split(/\s*(?:…\s*)+/)
    .filter((piece) => locateQuote(within, piece));
  const longest = pieces.toSorted((a, b) => b.length - a.length)[0];
  return locateQuote(within, pieces.join("…"))?.quote ?? longest ?? "…";
}
