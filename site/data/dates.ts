import { dayOf } from "../../pipeline/core/time.ts";
import { clock, longDay } from "../view/format.ts";
import { publishing } from "./db.ts";

/** Most times are asked for by several lists. */
const days = new Map<string, string>();

/** YYYY-MM-DD in the config's time zone. A day stays as it is, and anything but a time gives "". */
export function day(time: string | null): string {
  if (time === null) return "";
  let found = days.get(time);
  if (found === undefined) {
    found = Number.isNaN(Date.parse(time)) ? "" : time.length === 10 ? time : dayOf(time, publishing.timezone);
    days.set(time, found);
  }
  return found;
}

/** "2 Mar 2026". */
export function date(time: string | null): string {
  const found = day(time);
  return found && longDay(found);
}

/** "2 Mar 2026, 09:05". */
export function moment(time: string): string {
  return `${date(time)}, ${clock(time, publishing.timezone).slice(0, 5)}`;
}
