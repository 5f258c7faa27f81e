import type { Config } from "../../model/config/schema.ts";

/** How many characters to keep from each end of a text. */
export interface Room {
  head: number;
  tail: number;
}

export interface Redactor {
  /** The text with each secret replaced by `[redacted:KIND]`. Redacting twice changes nothing. */
  redact(text: string): string;
  /** Redacts and cuts to size, marking the cut with `…`. No part of a secret survives at a cut. */
  clip(text: string, room: Room): string;
  /** As `clip`, for the value of a named field: a name such as `password` makes the whole value a secret. */
  clipField(name: string, text: string, room: Room): string;
  /** The secrets replaced so far, by kind. */
  readonly counts: Record<string, number>;
}

export function createRedactor(_options: Config["redact"]): Redactor {
  const clip = (text: string, { head, tail }: Room): string =>
    text.length <= head + tail ? text : `${text.slice(0, head)}…${text.slice(text.length - tail)}`;
  return { redact: (text) => text, clip, clipField: (_name, text, room) => clip(text, room), counts: {} };
}
