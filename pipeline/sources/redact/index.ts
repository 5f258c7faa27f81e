import type { Config } from "../../model/config/schema.ts";
import { excess, type Room, without } from "./cut.ts";
import { kindOf, senseOf } from "./names.ts";
import { createScanner } from "./scanner.ts";
import { markOf, rewrite, type Span } from "./spans.ts";
import { isSecretValue } from "./values.ts";

export type { Room };

export interface Redactor {
  /** The text with each secret replaced by `[redacted:KIND]`. Redacting twice changes nothing. */
  redact(text: string): string;
  /** Redacts and cuts to size, marking the cut with `…`. No part of a secret survives at a cut. */
  clip(text: string, room: Room): string;
  /** As `clip`, for the value of a named field: a name such as `password` makes the whole value a secret. */
  clipField(name: string, text: string, room: Room): string;
  /** The secrets replaced so far, by kind. Those in a part that was cut away are not counted. */
  readonly counts: Record<string, number>;
}

const UNLIMITED: Room = { head: Number.POSITIVE_INFINITY, tail: 0 };

export function createRedactor(options: Config["redact"]): Redactor {
  const scanner = createScanner(options);
  const counts: Record<string, number> = {};

  function replace(text: string, secrets: Span[], room: Room): string {
    if (secrets.length === 0) return without(text, excess(text, room));
    const marked = rewrite(text, secrets, markOf);
    const dropped = excess(marked.text, room);
    for (const { start, end, kind } of marked.placed) {
      if (!dropped || end <= dropped.start || start >= dropped.end) counts[kind] = (counts[kind] ?? 0) + 1;
    }
    return without(marked.text, dropped);
  }

  function clip(text: string, room: Room): string {
    // A mark moves the cuts, so a text with a secret near its ends is scanned whole. Few texts have one.
    return replace(text, scanner.mayTouchEnds(text, room.head, room.tail) ? scanner.find(text) : [], room);
  }

  function clipField(name: string, text: string, room: Room): string {
    const kind = kindOfField(name, text);
    if (!kind || scanner.allows(text)) return clip(text, room);
    return replace(text, [{ start: 0, end: text.length, kind }], room);
  }

  return { redact: (text) => clip(text, UNLIMITED), clip, clipField, counts };
}

/** The kind of secret that a field's whole value is, going by its name. */
function kindOfField(name: string, value: string): string | undefined {
  if (/^(?:set-)?cookie$/i.test(name)) return value.includes("=") ? "cookie" : undefined;
  const sense = senseOf(name);
  // An Authorization header has its scheme first.
  const credential = /authorization$/i.test(name) ? value.replace(/^[A-Za-z-]{1,20} /, "") : value;
  return sense && isSecretValue(credential, sense, "quoted") ? kindOf(sense) : undefined;
}
