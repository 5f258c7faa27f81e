// How release 0.1.0 split a lesson into words. Its addresses depend on every character here.
import { isolateCjk, splitCjk } from "../core/words.ts";

/** A word, or one of the signs that the marks below stand for. `exact` words came from code or hold a digit. */
export interface Token {
  word: string;
  exact: boolean;
}

export const CLAUSE_END = ";";
/** Negates what follows: "never", "instead of". */
export const NOT = "¬";
/** Negates what went before in its clause: "… fails", "…ではなく". */
export const NOT_THAT = "↩";

const ENGLISH: [RegExp, string][] = [
  // The reason given for a lesson is no part of what it asks.
  [/(?:, which| because|; it)\b(?:[^;.,]|\.\S|,(?! (?:so|use)\b)){0,300}/g, CLAUSE_END],
  [/\b(?:don't|do not|never) forget(?: to)?\b|\bno matter\b/g, " "],
  [
    /\b(?:fail(?:s|ed)|(?:does|did|do|will|wo)(?: not|n't) (?:work|exist)|(?:is|are|was)(?: not|n't) (?:installed|available|allowed|found)|(?:is|are) (?:missing|forbidden|banned|broken|deprecated))\b/g,
    NOT_THAT,
  ],
  [/\b(?:instead of|rather than|in place of)\b/g, CLAUSE_END + NOT],
  [/\b(prefer\b[^;]{1,80}?) (?:over|to)\b/g, `$1${CLAUSE_END}${NOT}`],
  [/\b(?:\w{2,6}n't|dont|cannot|not|never|no|avoid|stop|without|nor|disable)\b/g, NOT],
  [/\b(?:but|instead|because|since|so)\b|[.:!?](?=\s|$)|[,()—–。、]| - /g, CLAUSE_END],
];
const CHINESE: [RegExp, string][] = [
  [/而不是|而非|代替|取代/g, CLAUSE_END + NOT],
  [/不(?:要|用|是|能|得|许|可以?|应该?)?|(?<![特分区类级识性])[别別]|禁止|避免|切?勿/g, NOT],
  [/使用|总是|始终|一定|必须|永远|以后|[请請用的要了再]/g, " "],
];
const JAPANESE_KOREAN: [RegExp, string][] = [
  [
    /ではなく|じゃなく|の代わりに|ないで|ない|ません|禁止|말고|대신|아니라|지 ?(?:마|말|않)\S{0,4}|금지/g,
    NOT_THAT + CLAUSE_END,
  ],
  [/使用?|必ず|常に|\p{sc=Hiragana}+|사용\S{0,4}|항상|[을를은는](?=\s)/gu, " "],
];

const WORD = /[;¬↩]|-{0,2}[\p{L}\p{N}][\p{L}\p{M}\p{N}_+#]*(?:[-./:=@'][\p{L}\p{N}_]+)*/gu;
const CODE = /`([^`]{1,500})`/;
/** Stands for a code span while the rules above work on the words around it. */
const SPAN = /^xcode(\d+)x$/;

function rewrite(text: string, rules: [RegExp, string][]): string {
  return rules.reduce((result, [pattern, mark]) => result.replace(pattern, ` ${mark} `), text);
}

function withCjkSplit(text: string): string {
  if (!/[\u1100-\u11ff\u3000-\uffff]/.test(text)) return text;
  const rules = /[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u.test(text) ? JAPANESE_KOREAN : CHINESE;
  return splitCjk(isolateCjk(rewrite(text, rules)), "query");
}

/** The words of a lesson, in lower case, with its negations and the ends of its clauses as marks. */
export function tokenize(text: string): Token[] {
  const parts = text.slice(0, 1000).normalize("NFKC").toLowerCase().replaceAll("’", "'").split(CODE);
  const prose = parts.map((part, at) => (at % 2 === 0 ? part : ` xcode${at}x `)).join("");
  // Flags and hyphened names such as --no-verify hold no negation.
  const guarded = prose.replace(/(?<=-)(?=no\b)|(?<=\bno)(?=-)/g, "_");
  return (rewrite(withCjkSplit(guarded), ENGLISH).match(WORD) ?? []).flatMap((found): Token[] => {
    const span = parts[Number(SPAN.exec(found)?.[1])]?.replace(/[;¬↩]/g, " ");
    if (span !== undefined) return (span.match(WORD) ?? []).map((word) => ({ word, exact: true }));
    const word = found.replace(/(?<=-)_(?=no)|(?<=no)_(?=-)/g, "");
    return [{ word, exact: /^-|\d/.test(word) }];
  });
}
