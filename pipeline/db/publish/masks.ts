/** Longer text is cut before any pattern meets it. */
const MAX_LENGTH = 4000;

/** A folder's name may hold spaces, so a few words between the two ends of a path go with it. */
const SPACED_PATH = /(?<!\S)["'`(]?(?:~|[a-z]:)?[/\\]\S{1,300}(?: [^\s/\\]{1,40}){0,3} [^\s/\\]{1,40}[/\\]/gi;
const PATH_LIKE = /[/\\]|\.[\p{L}_]|\d\.\d*\p{L}/u;
const QUOTED = /`[^`]*(?:`|$)|"[^"]*(?:"|$)|“[^”]*(?:”|$)|「[^」]*(?:」|$)|(?<![\p{L}\d])['‘][^'’]*(?:['’]|$)/gu;

/** Replaces each word that looks like a path, a file's name or an address. */
export function withoutPaths(text: string): string {
  return text
    .slice(0, MAX_LENGTH)
    .replace(SPACED_PATH, "/")
    .replace(/\S+/g, (word) => (PATH_LIKE.test(word) ? `[path]${/[.,;:]$/.exec(word)?.[0] ?? ""}` : word));
}

export function withoutQuotes(text: string): string {
  return text.slice(0, MAX_LENGTH).replace(QUOTED, "[…]");
}
