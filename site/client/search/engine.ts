import type { NodeText } from "../../../pipeline/publish/formats/search.ts";
import { exactWord, expandFilter, expandWord, filterValues } from "./expand.ts";
import { IndexParts } from "./parts.ts";
import { byPhrases } from "./phrases.ts";
import { parseQuery, type Query } from "./query.ts";
import { nodesOf, rank } from "./rank.ts";
import type { Load } from "./segment.ts";

export interface Answer {
  total: number;
  /** True when not every node was checked for the phrases, so that `total` may be too high. */
  atMost: boolean;
  nodes: NodeText[];
  /** The terms that matched, for highlighting, each with the word of the query that it stands for. */
  terms: Map<string, string>;
  /** The runs of words that a shown passage should hold. */
  phrases: string[][];
  /** What was looked for in place of words that occur nowhere. */
  spellings: string[];
  /** The commonest values for a filter that has none yet. */
  values: [value: string, nodes: number][];
}

const VALUES_OFFERED = 10;

function passing(parts: IndexParts, { filters }: Query): Promise<Set<number>[]> {
  return Promise.all(
    [...filters].map(async ([filter, values]) => {
      const entries = await Promise.all(values.map((value) => expandFilter(parts, filter, value)));
      return new Set(entries.flat().flatMap(nodesOf));
    }),
  );
}

async function answer(parts: IndexParts, query: Query, from: number, count: number): Promise<Answer> {
  const [words, filters, open] = await Promise.all([
    Promise.all(query.words.map((word) => (query.phrases.flat().includes(word) ? exactWord : expandWord)(parts, word))),
    passing(parts, query),
    query.open ? filterValues(parts, query.open) : [],
  ]);
  const { sizes } = parts;
  const allowed = [...sizes.keys()].filter((node) => filters.every((nodes) => nodes.has(node)));
  const unranked = filters.length > 0 || query.open ? allowed : [];
  const ranked = words.length > 0 ? rank(words, allowed, sizes) : unranked;
  const { found, unchecked } = await byPhrases(parts, query, ranked, from + count);
  const texts = await Promise.all(found.slice(from, from + count).map((node) => parts.text(node)));
  const all = new Set(open.length > 0 ? found : []);
  return {
    total: found.length + unchecked,
    atMost: unchecked > 0,
    phrases: [query.sequence, ...query.phrases],
    nodes: texts.flatMap((text) => text ?? []),
    terms: new Map(words.flatMap(({ forms }, at) => forms.map(([[term]]) => [term, query.words[at] ?? ""] as const))),
    spellings: words.flatMap(({ forms, corrected }) => (corrected ? forms.map(([[term]]) => term) : [])),
    values: open
      .map((entry): Answer["values"][number] => [entry[0], nodesOf(entry).filter((node) => all.has(node)).length])
      .filter(([, nodes]) => nodes > 0)
      .sort((a, b) => b[1] - a[1])
      .slice(0, VALUES_OFFERED),
  };
}

export class SearchEngine {
  readonly #load: Load;
  #parts: Promise<IndexParts>;

  /** Begins to load at once, so that the index is there by the first key. */
  constructor(load: Load) {
    this.#load = load;
    this.#parts = this.#open();
  }

  #open(): Promise<IndexParts> {
    const parts = IndexParts.open(this.#load);
    // A failure is reported by the search that meets it.
    parts.catch(() => {});
    return parts;
  }

  /** `count` results from the `from`th on. */
  async search(text: string, from: number, count: number): Promise<Answer> {
    const [query, parts] = [parseQuery(text), this.#parts];
    try {
      return await answer(await parts, query, from, count);
    } catch {
      // The site may have been built again since the page was opened, or the network may be back.
      if (this.#parts === parts) this.#parts = this.#open();
      return answer(await this.#parts, query, from, count);
    }
  }
}
