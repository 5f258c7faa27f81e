import { InvalidArgumentError } from "commander";
import { isDay } from "../model/time.ts";
import type { Shard } from "../run/shard.ts";

export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

export function parseDay(text: string): string {
  if (!isDay(text)) throw new InvalidArgumentError("Give a date as YYYY-MM-DD.");
  return text;
}

export function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d{1,4})\/(\d{1,4})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw new InvalidArgumentError("Give I/N with I from 1 to N, such as 2/4.");
  return { index, count };
}
