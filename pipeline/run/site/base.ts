import { UsageError } from "../../model/errors.ts";

/** The path that a site is served under, with a slash at each end. An address gives its path. */
export function normalizeBase(base: string): string {
  const path = /^https?:\/\//.test(base) && URL.canParse(base) ? new URL(base).pathname : base;
  const parts = path.split("/").filter((part) => part !== "" && part !== ".");
  if (parts.every((part) => /^[\w.~@+-]+$/.test(part) && part !== ".."))
    return `/${parts.map((part) => `${part}/`).join("")}`;
  throw new UsageError(
    `${base} cannot be the site's base path.`,
    "Give a path of letters, digits, dots and dashes, such as --base /brain/.",
  );
}
