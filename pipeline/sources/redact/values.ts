import type { Sense } from "./names.ts";
import { isDigest, isLocation, isPlaceholder, looksGenerated, looksRandom, SAMPLE } from "./shapes.ts";
import { type Range, readAt } from "./spans.ts";

/** How a value was written: in quotes, as a shell word that cannot be code, or bare where it could be either. */
export type Form = "quoted" | "shell" | "bare";

const COMMON_WORDS =
  /^(?:true|false|null|nil|none|undefined|yes|no|on|off|string|str|number|int|bool|boolean|any|unknown|bytes|text|object|varchar|required|optional|empty|unset|set|missing|include|omit|same-origin|inherit|await|new|not|write|read|value|password|passwd|secret|token|pass|pwd|key)[.!?):]{0,2}$|^0x[\da-f]{1,4}$/i;
const CODE =
  /^(?:[!&*(@:]{0,2}[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)#?[A-Za-z_$][\w$]*)+(?:$|[!?:]$|[([<,;)])|[!&*]{0,2}[A-Za-z_$][\w$]*!?(?:\((?:$|[\w$.{[(,=)]*$|\))|\[[\w.\]]*$|<[A-Za-z][\w<>[\],]*$)|[([{](?:$|[a-z_.,()[\]{}]+$)|\/[\^(\\[])/;
const NAMES_A_SECRET = /pass|pwd|secret|token|key|credential/i;

/** Whether the value of a name with this sense is a secret. */
export function isSecretValue(whole: string, sense: Sense, form: Form): boolean {
  const value = whole.slice(0, SAMPLE);
  if (value.length < 3 || isPlaceholder(value) || COMMON_WORDS.test(value) || isLocation(value)) return false;
  if (form !== "quoted" && (value.startsWith("--") || isCode(value, form))) return false;
  // The name of the variable that holds the secret.
  if (/^[A-Z]+(?:_[A-Z\d]+)+$/.test(value) && !looksRandom(value)) return false;
  if (sense === "hint") return /^[\w+/=.~-]{20,}$/.test(value) && !isDigest(value) && isOpaque(value);
  if (sense === "token") {
    if (value.length < 8 || !/^[!-~]+$/.test(value) || /^[\d._,-]{1,15}$/.test(value)) return false;
    return form === "shell" || looksGenerated(value) || (form === "quoted" ? /\d/ : /\d{3}|\d.*\d/).test(value);
  }
  // A label or a message about a password.
  if (/[\s\P{ASCII}]/u.test(value) && (NAMES_A_SECRET.test(value) || /^\P{ASCII}+$/u.test(value))) return false;
  return form !== "bare" || !/^[A-Za-z_]+[.:?]?$/.test(value) || looksRandom(value);
}

/** Whether a lone word at the end of a line, as in YAML, is a password and not a variable or a type. */
export function isSecretWord(value: string): boolean {
  return (
    /^[a-z]{4,}$/.test(value) && !COMMON_WORDS.test(value) && !/^(?:pass|secret)|^hash|^plain|(?:ed|ing)$/.test(value)
  );
}

function isCode(value: string, form: Form): boolean {
  // `NAME=a.b` is a shell word with a dot in it far more often than it is a property.
  if (form === "shell" && !/[([{<]|^(?:process|os|env|settings|config|self|this|import)\./.test(value)) return false;
  return CODE.test(value) && !value.split(/[^A-Za-z\d]/).some((part) => /\d/.test(part) && looksRandom(part));
}

function isOpaque(value: string): boolean {
  return /[a-z]/.test(value) && /[A-Z]/.test(value) && /[A-Za-z\d+/]{16}/.test(value) && looksRandom(value);
}

const OPENING = /(?:[bfru]|@|\$)?(?:"""|'''|\\{0,7}["'`])|[“‘「]/y;
const CLOSING: Record<string, string> = { "“": "”", "‘": "’", "「": "」" };
// An escaped line break ends a word, as do Japanese grammar and a quote that closes an enclosing string.
const WORD_END = /[\s…，。、ぁ-ん]|\\{1,4}[nr"]|["'`](?![\w!@#%^*+=~-])|<\/|\)\]\(|\[redacted:/g;
const NEXT_FIELD = /[&;,][ ]?[A-Za-z_][\w.-]{0,30}[=:]|&&|[&;,]$/;

export interface Value extends Range {
  quoted: boolean;
  /** The first `SAMPLE` characters at most. `end` is the value's end only when it is no longer than that. */
  sample: string;
  /** Reads on to the true end, which may be far away: call it only for a value that will be redacted. */
  fullEnd(): number;
}

/** The quoted string or the word that starts at an offset. With `inList`, a following `&name=` or `;name=` ends it. */
export function readValue(text: string, offset: number, inList: boolean): Value {
  const opening = readAt(OPENING, text, offset);
  const start = offset + opening.length;
  const quote = CLOSING[opening] ?? opening.replace(/^[bfru@$]/, "");
  const lengthIn = (rest: string): number => (quote ? quotedLength(rest, quote) : wordLength(rest, inList));
  const length = lengthIn(text.slice(start, start + SAMPLE + 40));
  const end = start + length;
  const fullEnd = (): number => (length < SAMPLE ? end : start + lengthIn(text.slice(start)));
  return { start, end, quoted: quote !== "", sample: text.slice(start, start + Math.min(length, SAMPLE)), fullEnd };
}

/** A string that is not closed ends with its line. */
function quotedLength(rest: string, quote: string): number {
  for (let at = 0; at < rest.length; at++) {
    if (rest[at] === "\n" || rest.startsWith(quote, at)) return at;
    if (rest[at] === "\\" && rest[at + 1] !== "\n") at++;
  }
  return rest.length;
}

function wordLength(rest: string, inList: boolean): number {
  WORD_END.lastIndex = 0;
  let length = WORD_END.exec(rest)?.index ?? rest.length;
  const next = inList ? rest.slice(0, Math.min(length, SAMPLE)).search(NEXT_FIELD) : -1;
  if (next >= 0) length = next;
  const keepsBrackets = /[{<[]/.test(rest.slice(0, 2));
  while (length > 0 && (keepsBrackets ? ",;" : ",;)]}").includes(rest.charAt(length - 1))) length--;
  return length;
}
