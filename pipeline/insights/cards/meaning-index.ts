import { compareText } from "../../model/words.ts";
import { likeness } from "./compare.ts";
import { type Meaning, signatureOf } from "./meaning.ts";

/** A term that this many lessons of one scope share tells nothing about them. The cap keeps merging linear. */
const MAX_PER_TERM = 64;

interface Entry<Value> {
  meaning: Meaning;
  value: Value;
  position: number;
}

/**
 * Finds the lesson most like a given one without comparing all pairs. Lessons that are alike share half their terms,
 * so they share one among the rarer half of each, and only those are indexed.
 */
export class MeaningIndex<Value> {
  readonly #frequency: ReadonlyMap<string, number>;
  readonly #byTerm = new Map<string, Entry<Value>[]>();
  readonly #bySignature = new Map<string, Value>();

  /** `frequency` says in how many lessons each term stands. */
  constructor(frequency: ReadonlyMap<string, number>) {
    this.#frequency = frequency;
  }

  #rareTerms({ terms }: Meaning): string[] {
    const count = (term: string): number => this.#frequency.get(term) ?? 0;
    const sorted = [...terms.keys()].sort((a, b) => count(a) - count(b) || compareText(a, b));
    return sorted.slice(0, Math.floor(sorted.length / 2) + 1);
  }

  add(meaning: Meaning, value: Value): void {
    const signature = signatureOf(meaning);
    if (this.#bySignature.has(signature)) return;
    const entry = { meaning, value, position: this.#bySignature.size };
    this.#bySignature.set(signature, value);
    for (const term of this.#rareTerms(meaning)) {
      const entries = this.#byTerm.get(term) ?? [];
      if (entries.length < MAX_PER_TERM) entries.push(entry);
      this.#byTerm.set(term, entries);
    }
  }

  /** Of those that are equally alike, the one added first. */
  closest(meaning: Meaning): Value | undefined {
    const same = this.#bySignature.get(signatureOf(meaning));
    if (same !== undefined) return same;
    let best: Entry<Value> | undefined;
    let most = 0;
    for (const term of this.#rareTerms(meaning)) {
      for (const entry of this.#byTerm.get(term) ?? []) {
        const score = likeness(meaning, entry.meaning);
        if (score > most || (best && score === most && entry.position < best.position)) [best, most] = [entry, score];
      }
    }
    return best?.value;
  }
}
