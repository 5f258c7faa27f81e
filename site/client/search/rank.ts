import MiniSearch from "minisearch";
import type { TermEntry } from "../../../pipeline/db/publish/search/format.ts";
import type { Expansion } from "./expand.ts";

export function nodesOf([, gaps]: TermEntry): number[] {
  let node = 0;
  return gaps.map((gap) => {
    node += gap;
    return node;
  });
}

/** All the forms of a word count as one term, or a rare form would outrank the word itself. */
function frequencies({ forms }: Expansion): Record<number, number> {
  const merged: Record<number, number> = {};
  for (const [entry, share] of forms) {
    for (const [at, node] of nodesOf(entry).entries()) merged[node] = (merged[node] ?? 0) + share * (entry[2][at] ?? 0);
  }
  return merged;
}

/** The nodes that hold all the words, best first and then newest, from a MiniSearch index of only these words. */
export function rank(words: readonly Expansion[], sizes: readonly number[]): number[] {
  const postings = words.map(frequencies);
  const nodes = Object.keys(Object.assign({}, ...postings)).map(Number);
  const index = MiniSearch.loadJS(
    {
      serializationVersion: 2,
      documentCount: sizes.length,
      nextId: sizes.length,
      fieldIds: { text: 0 },
      averageFieldLength: [sizes.reduce((sum, size) => sum + size, 0) / sizes.length],
      documentIds: Object.fromEntries(nodes.map((node) => [node, node])),
      fieldLength: Object.fromEntries(nodes.map((node) => [node, [sizes[node] ?? 0]])),
      storedFields: {},
      index: postings.map((posting, word) => [`w${word}`, { 0: posting }]),
    },
    { fields: ["text"] },
  );
  return index
    .search(words.map((_, word) => `w${word}`).join(" "), { combineWith: "AND" })
    .sort((a, b) => b.score - a.score || a.id - b.id)
    .map(({ id }) => id);
}
