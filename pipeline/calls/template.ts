import { LANGUAGES } from "../core/languages.ts";
import { oneLine } from "../core/text.ts";

const READ_CHARS = 600;
export const TEMPLATE_CHARS = 110;

/** What an agent's tool or a shell puts before the program's own words. */
export const TOOL_PREFIX = new RegExp(
  `^(?:${[
    /<tool_use_error>/,
    /failed in sandbox.{0,160}?\bstd(?:out|err): (?!,)/,
    /(?:apply_patch verification failed|execution error|error|fatal|ERR!?): /,
    /npm (?:ERR!|error) |Uncaught |E {2,8}/,
    /(?:exit code|command exited with code):? \d{1,3}\b[.:]?/,
    /(?:\S{0,40}\/)?(?:ba|z|da)?sh:(?: -c:| eval:)?(?: line)?(?: ?\d{1,5}:)? /,
    /\(eval\):(?:\d{1,5}:)? /,
  ]
    .map(({ source }) => source)
    .join("|")})\\s{0,8}`,
  "i",
);
/** A task runner adds the task's name, as in "[lint:go] ". */
const PREFIX = new RegExp(`${TOOL_PREFIX.source}|^\\[[\\w:-]{1,40}\\] \\s{0,8}`, "i");

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes start with ESC
const COLOUR = /\x1b\[[\d;]{0,20}m/g;

/** The start of a message, without colour codes. */
export function plainStart(message: string): string {
  return message.slice(0, 2 * READ_CHARS).replace(COLOUR, "");
}

/** The message on one line, as the failing program wrote it. */
export function unwrap(message: string, prefix = PREFIX): string {
  let text = plainStart(message).slice(0, READ_CHARS).replace("</tool_use_error>", "").trim();
  for (let depth = 0; depth < 4; depth++) text = text.replace(prefix, "");
  return text.replace(/\s+/g, " ");
}

export const FILE_ENDING = [...LANGUAGES.keys(), "txt|jsonl?|ya?ml|toml|lock|xml|csv|log|png"].join("|");

const FILE_NAME = new RegExp(`(?<![\\w.-])[\\w.-]{1,120}\\.(?:${FILE_ENDING})\\b(?![.(]\\w)`, "g");

/** In order: what varies from one occurrence to the next, and what stands in its place. */
const MASKS: readonly (readonly [RegExp, string])[] = [
  [/\b[a-z][a-z+]{1,12}:\/\/[^\s'"`)>]{1,400}/gi, "‹url›"],
  [/\[redacted:[\w-]{1,40}\]/g, "‹id›"],
  [/\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]{0,14}Z?)?/g, "‹date›"],
  [/(['"`])(?:[a-z]:|~|\.{0,2})[\\/][^'"`]{1,300}\1/gi, "‹path›"],
  [
    /(?<![\p{L}\p{N}_.@~+%$-])(?:[a-z]:)?[\p{L}\p{N}_.@~+%$-]{0,120}(?:[\\/]{1,2}[\p{L}\p{N}_.@~+%$*[\]-]{1,120}){1,40}\/?/giu,
    "‹path›",
  ],
  [FILE_NAME, "‹path›"],
  [/(['"`])‹(path|url)›\1/g, "‹$2›"],
  [/‹path›(?:(?::\d{1,7}){1,2}|\(\d{1,7},\d{1,5}\))/g, "‹path›"],
  [
    /\b(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|0x[\da-f]{1,16}|[\da-f]{7,64}|(?=[a-z_]{0,60}\d[a-z_]{0,60}\d)\w{12,80})\b/gi,
    "‹id›",
  ],
  [/(?<![\p{L}\p{N}_])v?-?\d{1,20}(?:[.,:]\d{1,20}){0,5}(?: ?(?:ms|[kKMG]i?B)\b|[smh]\b)?/gu, "‹n›"],
];

const QUOTED = /(?<!\w)(['"`])(.{0,200}?)\1(?!\w)/g;

/** The message without what varies between two occurrences of one cause: paths, addresses, numbers and ids. */
export function templateOf(unwrapped: string, fileName = FILE_NAME): string {
  const masked = MASKS.reduce(
    (text, [pattern, mark]) => text.replace(pattern === FILE_NAME ? fileName : pattern, mark),
    unwrapped,
  )
    // A quoted name is often the cause. Quoted prose or code is data.
    .replace(QUOTED, (_, __, inner: string) => (/^\S{1,40}$/.test(inner) ? `'${inner}'` : "'…'"))
    // A long number cannot be told from an id that happens to have no letter.
    .replace(/-?‹id›/g, "‹n›")
    .replace(/(‹\w{1,4}›)(?:[ ,]{1,2}\1){1,50}/g, "$1")
    .replace(/^(?:FAIL(?:ED)? |‹n›\) )?‹path›(?:::|:? (?:[-›>] )?(?!‹n›$))/, "");
  return oneLine(masked, TEMPLATE_CHARS).replace(/[ .:]{1,8}$/, "");
}
