import { z } from "zod";

const texts = z.array(z.string().min(1)).default([]);
const price = z.number().nonnegative();

function isTimeZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
    return true;
  } catch {
    return false;
  }
}

function isPattern(source: string): boolean {
  try {
    return !new RegExp(source).test("");
  } catch {
    return false;
  }
}

const patterns = z
  .array(z.string().refine(isPattern, "must be a regular expression that does not match empty text"))
  .default([]);

export const TimeZoneSchema = z.string().refine(isTimeZone, "must be a time zone such as Europe/Berlin").default("UTC");

export const ProjectsSchema = z.strictObject({
  /** A project's name, and the folders and remotes that belong to it. */
  aliases: z.record(z.string().min(1), z.array(z.string().min(1))).default({}),
  include: texts,
  exclude: texts,
});

export const RedactSchema = z.strictObject({ patterns, allow: patterns });

export const ActivitySchema = z.strictObject({ memory_tools: texts });

/** Dollars per million tokens, by model id. */
export const PricesSchema = z.record(
  z.string(),
  z.strictObject({
    input: price,
    output: price,
    cache_read: price.optional(),
    cache_write: price.optional(),
    cache_write_1h: price.optional(),
  }),
);
