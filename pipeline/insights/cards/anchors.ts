import type { Anchor } from "../../model/card.ts";
import { contentHash } from "../../model/ids.ts";
import { meaningOf } from "./meaning.ts";

const MAX_WORDS = 24;

function hashedWords(quote: string): string[] {
  return [...meaningOf(quote).terms.keys()].map((term) => contentHash(term).slice(0, 4));
}

export function anchorOf(key: string, quote: string): Anchor {
  return { key, words: hashedWords(quote).slice(0, MAX_WORDS).join(" ") };
}

/** Whether a quote from the anchor's event is of the same passage: half the words of the shorter are in both. */
export function samePassage({ words }: Anchor, quote: string): boolean {
  const [then, now] = [words.split(" "), hashedWords(quote)];
  return then.filter((word) => now.includes(word)).length >= Math.min(then.length, now.length) / 2;
}
