import { addDays, dayOf } from "../../model/time.ts";

/** Whole days in a time zone, and the moments that bound them: `start` is inside, `end` is not. */
export interface Period {
  first: string;
  last: string;
  days: number;
  timeZone: string;
  start: string;
  end: string;
}

/** Every time zone's offset is a multiple of this, and less than a day. */
const STEP_MS = 15 * 60_000;

/** Stepping finds the day's first moment also where a change of the clocks skips midnight. */
function startOf(day: string, timeZone: string): string {
  let time = Date.parse(addDays(day, -1));
  while (dayOf(time, timeZone) < day) time += STEP_MS;
  return new Date(time).toISOString();
}

export function periodEnding(last: string, days: number, timeZone: string): Period {
  const first = addDays(last, 1 - days);
  return { first, last, days, timeZone, start: startOf(first, timeZone), end: startOf(addDays(last, 1), timeZone) };
}
