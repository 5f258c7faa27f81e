import { crc32 } from "node:zlib";
import { compareText } from "../../model/words.ts";
import { likeness } from "./compare.ts";
import type { Meaning } from "./meaning.ts";

/** A term that this many lessons of one scope share tells nothing about them. The cap keeps merging linear. */
const MAX_PER_TERM = 64;

interface Entry<Value> {
  meaning: Meaning;
  value: Value;
  position: number;
  size: number;
  sketch: number;
}

/** One of 30 bits for each term. Every bit in which two sketches differ stands for a term that only one lesson has. */
function sketchOf({ terms }: Meaning): number {
  let sketch = 0;
  for (const term of terms.keys()) sketch |= 1 << (crc32(term) % 30);
  return sketch;
}

function countBits(bits: number): number {
  let count = 0;
  for (let rest = bits; rest !== 0; rest &= rest - 1) count++;
  return count;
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
    const { signature } = meaning;
    if (this.#bySignature.has(signature)) return;
    const entry = {
      meaning,
      value,
      position: this.#bySignature.size,
      size: meaning.terms.size,
      sketch: sketchOf(meaning),
    };
    this.#bySignature.set(signature, value);
    for (const term of this.#rareTerms(meaning)) {
      const entries = this.#byTerm.get(term) ?? [];
      if (entries.length < MAX_PER_TERM) entries.push(entry);
      this.#byTerm.set(term, entries);
    }
  }

  /** Of those that are equally alike, the one added first. */
  closest(meaning: Meaning): Value | undefined {
    const same = this.#bySignature.get(meaning.signature);
    if (same !== undefined || this.#bySignature.size === 0) return same;
    let best: Entry<Value> | undefined;
    let most = 0;
    const [sketch, size] = [sketchOf(meaning), meaning.terms.size];
    for (const term of this.#rareTerms(meaning)) {
      for (const entry of this.#byTerm.get(term) ?? []) {
        // With half of all terms shared, at most a third of both lists together is unshared.
        if (3 * countBits(sketch ^ entry.sketch) > size + entry.size) continue;
        const score = likeness(meaning, entry.meaning);
        if (score > most || (best && score === most && entry.position < best.position)) [best, most] = [entry, score];
      }
    }
    return best?.value;
  }
}
