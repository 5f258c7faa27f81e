/** So many words in a row are a repetition; fewer are shared by any two texts on one subject. */
const RUN = 5;
const SHORTEST_RUN = 3;
const BITS = 28;
const [PART, WHOLE] = [1, 2];

/** Scripts without spaces count by the character. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}]){1,100}/gu;

export function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.!?])\s|(?<=[。！？])|\n/).filter((sentence) => sentence.trim() !== "");
}

function mix(hash: number, value: number): number {
  const mixed = Math.imul(hash ^ value, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

function wordHashes(text: string): number[] {
  return (text.toLowerCase().match(WORD) ?? []).map((word) => {
    let hash = 7;
    for (let at = 0; at < word.length; at++) hash = mix(hash, word.charCodeAt(at));
    return hash;
  });
}

/**
 * Tells whether a sentence repeats a prompt. Runs of words are kept as bits in a table of fixed size,
 * so a collision can withhold a sentence but never let one through.
 */
export class Echoes {
  readonly #bits = new Uint8Array(2 ** (BITS - 3));

  #slot(kind: number, words: readonly number[], start: number, length: number): number {
    let hash = kind;
    for (let at = start; at < start + length; at++) hash = mix(hash, words[at] ?? 0);
    return hash >>> (32 - BITS);
  }

  #set(slot: number): void {
    this.#bits[slot >>> 3] = (this.#bits[slot >>> 3] ?? 0) | (1 << (slot & 7));
  }

  #has(slot: number): boolean {
    return ((this.#bits[slot >>> 3] ?? 0) & (1 << (slot & 7))) !== 0;
  }

  add(prompt: string): void {
    const words = wordHashes(prompt);
    for (let length = SHORTEST_RUN; length <= RUN; length++) {
      for (let start = 0; start + length <= words.length; start++) this.#set(this.#slot(PART, words, start, length));
    }
    for (const sentence of sentencesOf(prompt).map(wordHashes)) {
      if (sentence.length < RUN) this.#set(this.#slot(WHOLE, sentence, 0, sentence.length));
    }
  }

  /** True for a run of five words, for a short sentence inside a prompt, and for a prompt's short sentence inside it. */
  repeats(sentence: string): boolean {
    const words = wordHashes(sentence);
    if (words.length < RUN && [PART, WHOLE].some((kind) => this.#has(this.#slot(kind, words, 0, words.length)))) {
      return true;
    }
    for (let length = 2; length <= RUN; length++) {
      for (let start = 0; start + length <= words.length; start++) {
        if (this.#has(this.#slot(length === RUN ? PART : WHOLE, words, start, length))) return true;
      }
    }
    return false;
  }
}
