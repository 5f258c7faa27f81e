import { type Fields, isFields, textOf } from "../input/json.ts";
import { LIMITS } from "../limits.ts";
import type { Room } from "../redact/index.ts";
import type { Cleaner } from "./cleaner.ts";
import { ROOMS } from "./rooms.ts";

const ROOM_BY_NAME = new Map<string, Room>([
  ["plan", ROOMS.plan],
  ["patch", ROOMS.longArgument],
  ["prompt", ROOMS.longArgument],
  ["script", ROOMS.longArgument],
  ["url", ROOMS.longArgument],
]);

/** A call's arguments, redacted and cut to a bounded size. `…` stands for what was left out. */
export function cleanArguments(args: Fields, text: Cleaner): Record<string, unknown> {
  let left: number = LIMITS.argumentValues;

  function cleanValue(name: string, value: unknown, depth: number): unknown {
    left--;
    if (typeof value === "string") return text.field(name, value, ROOM_BY_NAME.get(name) ?? ROOMS.argument);
    if (typeof value === "number") {
      const clean = text.field(name, String(value), ROOMS.argument);
      return clean === String(value) && Number.isFinite(value) ? value : clean;
    }
    if (typeof value !== "object" || value === null) return value;
    if (depth >= LIMITS.argumentDepth) return "…";
    if (isFields(value)) return cleanFields(value, depth + 1);
    const items: unknown[] = [];
    for (const item of value as unknown[]) {
      if (left <= 0) return [...items, "…"];
      items.push(cleanValue(name, item, depth + 1));
    }
    return items;
  }

  function cleanFields(fields: Fields, depth: number): Record<string, unknown> {
    const entries: [string, unknown][] = [];
    for (const [name, value] of Object.entries(fields)) {
      if (value === undefined || name === "__proto__") continue;
      if (left <= 0) return Object.fromEntries([...entries, ["…", "…"]]);
      // In `{name: "API_KEY", value: …}` it is the neighbour that says what the value is.
      const label = text.label(name);
      const meaning = name === "value" ? text.label(textOf(fields.name) ?? textOf(fields.key) ?? name) : label;
      entries.push([label, cleanValue(meaning, value, depth)]);
    }
    return Object.fromEntries(entries);
  }

  return cleanFields(args, 0);
}
