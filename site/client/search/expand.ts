import { stemmer } from "stemmer";
import { shortHash } from "../../../pipeline/core/search.ts";
import { isSpelled } from "../../../pipeline/core/words.ts";
import { type Filter, filterTerm, type TermEntry } from "../../../pipeline/publish/formats/search.ts";
import type { IndexParts } from "./parts.ts";

export interface Expansion {
  /** The terms that count as the word, each with its share of the word's own weight. */
  forms: [entry: TermEntry, share: number][];
  /** True when the word occurs nowhere, and these are its nearest spellings. */
  corrected: boolean;
}

const SHARES = { same: 1, inflected: 0.6, longer: 0.2 };
const MAX_SPELLINGS = 4;

function swaps(word: string): string[] {
  return [...word.slice(1)].map((next, at) => `${word.slice(0, at)}${next}${word[at]}${word.slice(at + 2)}`);
}

/** One mistake from four letters on, and two from seven. Two letters swapped count as one. */
async function nearestSpellings(parts: IndexParts, word: string): Promise<string[]> {
  if (!isSpelled(word) || word.length < 4) return [];
  for (const distance of word.length < 7 ? [1] : [1, 2]) {
    const found = (await parts.words(word.length, distance)).flatMap((words) => [
      ...swaps(word).filter((swapped) => words.has(swapped)),
      ...words.fuzzyGet(word, distance).keys(),
    ]);
    // People seldom mistype the first letter.
    const likeliest = [...new Set(found)].sort((a, b) => Number(b[0] === word[0]) - Number(a[0] === word[0]));
    if (likeliest.length > 0) return likeliest.slice(0, MAX_SPELLINGS);
  }
  return [];
}

/** The word itself, its other English forms and the words that begin with it; failing those, what it is a typo of. */
export async function expandWord(parts: IndexParts, word: string): Promise<Expansion> {
  const stem = stemmer(word);
  // The stemmer may have changed the last letter: "happy" gives "happi", and "filing" gives "file".
  const root = stem.replace(/[iel]$/, "");
  const [longer, related] = await Promise.all([
    parts.beginningWith(word),
    root.length >= 3 && root !== word ? parts.beginningWith(root) : [],
  ]);
  const byTerm = new Map([...related, ...longer].map((entry) => [entry[0], entry]));
  const forms = [...byTerm.values()].flatMap((entry): Expansion["forms"] => {
    const [term] = entry;
    if (term === word) return [[entry, SHARES.same]];
    if (word.length >= 3 && stemmer(term) === stem) return [[entry, SHARES.inflected]];
    return term.startsWith(word) ? [[entry, SHARES.longer]] : [];
  });
  if (forms.length > 0) return { forms, corrected: false };
  const hashes = await parts.beginningWith(shortHash(word) ?? word);
  const shorter = hashes.filter(([term]) => word.startsWith(term));
  if (shorter.length > 0) return { forms: shorter.map((entry) => [entry, SHARES.same]), corrected: false };
  const spellings = await Promise.all((await nearestSpellings(parts, word)).map((term) => parts.exactly(term)));
  return { forms: spellings.flat().map((entry) => [entry, SHARES.same]), corrected: true };
}

/** A word of a phrase stands for itself alone. */
export async function exactWord(parts: IndexParts, word: string): Promise<Expansion> {
  return { forms: (await parts.exactly(word)).map((entry) => [entry, SHARES.same]), corrected: false };
}

/** A filter's values, as terms without the filter's name. */
export async function filterValues(parts: IndexParts, filter: Filter, start = ""): Promise<TermEntry[]> {
  const entries = await parts.beginningWith(filterTerm(filter, start), Number.POSITIVE_INFINITY);
  return entries.map(([term, ...rest]) => [term.slice(filterTerm(filter, "").length), ...rest]);
}

/** The values that have this name, or end in it as a path does; failing those, the ones that it is a part of. */
export async function expandFilter(parts: IndexParts, filter: Filter, value: string): Promise<TermEntry[]> {
  // Tags are too many to read them all, so only their beginning is matched.
  const values = await filterValues(parts, filter, filter === "tag" ? value : "");
  const named = values.filter(([name]) => name === value || name.endsWith(`/${value}`));
  return named.length > 0 ? named : values.filter(([name]) => name.includes(value));
}
