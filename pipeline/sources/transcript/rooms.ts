import type { Room } from "../redact/index.ts";

/** How much of each kind of text is kept. Analysis runs again from these alone, so failures get the most room. */
export const ROOMS = {
  prompt: { head: 16_000, tail: 4000 },
  brief: { head: 1500, tail: 500 },
  context: { head: 200, tail: 0 },
  summary: { head: 1500, tail: 500 },
  reply: { head: 1200, tail: 800 },
  command: { head: 1100, tail: 400 },
  failure: { head: 1200, tail: 1800 },
  shellResult: { head: 200, tail: 400 },
  report: { head: 600, tail: 400 },
  result: { head: 150, tail: 0 },
  argument: { head: 200, tail: 0 },
  longArgument: { head: 500, tail: 0 },
  plan: { head: 3000, tail: 1000 },
  path: { head: 500, tail: 500 },
  label: { head: 200, tail: 0 },
} as const satisfies Record<string, Room>;
