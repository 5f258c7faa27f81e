import { stableId } from "../core/ids.ts";
import { setOf } from "../core/patterns.ts";
import { CLAUSE_END, NOT, NOT_THAT, type Token, tokenize } from "./tokens.ts";

/** `aside` is the setting of a prohibition ("never push *to main*"); `neutral` is on neither side, or on both. */
type Stance = "for" | "against" | "aside" | "neutral";

const FILLER = setOf(
  "a an the this that these those it its it's is are was were be been do does did i we you our your my me us they them " +
    "and or also always ever just only please should must shall will would can could may need needs have has " +
    "use uses used using prefer prefers preferred run runs running execute make sure ensure remember want wants " +
    "now again anymore here there all any every each project repo repository codebase user agent ok okay actually " +
    "first then as of let's lets going forward enable plain decision",
);
const PREPOSITIONS = setOf("to into for in on at with from by via under inside");
const CONDITIONS = setOf("before after when whenever if unless until while");

/** Enough stemming for "commits", "committing" and "committed" to meet. */
function stem(word: string): string {
  if (!/^[a-z]{4,}(?:'s)?$/.test(word)) return word;
  const root = word
    .replace(/'s$/, "")
    .replace(/ies$/, "y")
    .replace(/(?<![su])s$/, "");
  return root.replace(/(?<=...)(?:ing|ed|e)$/, "").replace(/(?<=..)(.)\1$/, "$1");
}

function termOf({ word, exact }: Token): string | undefined {
  if (word === "run" || (!exact && FILLER.has(word))) return undefined;
  return stem(word);
}

interface Reading {
  stances: [term: string, stance: Stance][];
  order: [first: string[], second: string[]][];
}

function readClause(tokens: Token[]): Reading {
  const stances: Reading["stances"] = [];
  const turns: { word: string; at: number }[] = [];
  let stance: Stance = "for";
  let negatedFrom = -1;
  for (const token of tokens) {
    const word = token.exact ? "" : token.word;
    if (word === NOT) {
      // The second negation in "never commit without tests" asks for tests.
      stance = negatedFrom < 0 ? "against" : "for";
      negatedFrom = negatedFrom < 0 ? stances.length : -1;
    } else if (word === NOT_THAT) {
      for (const entry of stances) if (entry[1] === "for") entry[1] = "against";
      stance = "neutral";
    } else if (CONDITIONS.has(word) || PREPOSITIONS.has(word)) {
      if (stance === "for") turns.push({ word, at: stances.length });
      if (CONDITIONS.has(word)) stance = "neutral";
      else if (stance === "against" && stances.length > negatedFrom) stance = "aside";
    } else {
      const term = termOf(token);
      if (term !== undefined) stances.push([term, stance]);
    }
  }
  const terms = stances.map(([term]) => term);
  const order = turns.flatMap(({ word, at }): Reading["order"] => {
    const [left, right] = [terms.slice(Math.max(0, at - 3), at), terms.slice(at, at + 3)];
    if (word === "after") return [[right, left]];
    return word === "before" || word === "to" || word === "into" ? [[left, right]] : [];
  });
  return { stances, order };
}

function clausesOf(tokens: Token[]): Token[][] {
  const clauses: Token[][] = [[]];
  for (const token of tokens) {
    if (token.word === CLAUSE_END) clauses.push([]);
    else clauses.at(-1)?.push(token);
  }
  return clauses;
}

/** The same for texts that differ only in filler, endings and the order of their words. */
function signatureOf(text: string): string {
  const terms = new Map<string, Stance>();
  const pairs = new Set<string>();
  for (const { stances, order } of clausesOf(tokenize(text)).map(readClause)) {
    for (const [term, stance] of stances) terms.set(term, (terms.get(term) ?? stance) === stance ? stance : "neutral");
    for (const [first, second] of order) {
      for (const a of first.filter((term) => !second.includes(term))) {
        for (const b of second) if (!first.includes(b)) pairs.add(`${a} ${b}`);
      }
    }
  }
  if (terms.size === 0) terms.set(text.trim().toLowerCase(), "for");
  return [...[...terms].map((entry) => entry.join("=")), ...pairs].sort().join("|");
}

/** The id that release 0.1.0 gave an unreviewed lesson with this text, for each scope, such as "tool Bash". */
export function formerLessonIds(text: string, scopes: readonly string[]): string[] {
  const signature = signatureOf(text);
  return scopes.map((scope) => stableId("card", scope, signature).slice(0, 12));
}
