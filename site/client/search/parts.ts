import type SearchableMap from "minisearch/SearchableMap";
import {
  type NodeText,
  SEARCH_HEAD,
  type SearchHead,
  type SegmentHead,
  segmentFile,
  type TermEntry,
} from "../../../pipeline/publish/formats/search.ts";
import { type Load, Segment } from "./segment.ts";

/** The segments as one index, whose nodes are numbered from 0, newest first. */
export class IndexParts {
  /** The number of words in each node. */
  readonly sizes: number[];
  readonly #segments: readonly Segment[];
  /** The number of each segment's first node. */
  readonly #starts: number[];

  constructor(segments: readonly Segment[]) {
    this.#segments = segments;
    this.sizes = segments.flatMap(({ head }) => head.sizes);
    this.#starts = segments.map((_, at) => segments.slice(0, at).reduce((sum, { head }) => sum + head.sizes.length, 0));
  }

  static async open(load: Load): Promise<IndexParts> {
    const { segments } = await load<SearchHead>(SEARCH_HEAD);
    const open = async (name: string): Promise<Segment> =>
      new Segment(name, await load<SegmentHead>(segmentFile(name)), load);
    return new IndexParts(await Promise.all(segments.map(open)));
  }

  /** In the order of the terms. */
  async beginningWith(start: string, maxFiles?: number): Promise<TermEntry[]> {
    const found = await Promise.all(this.#segments.map((segment) => segment.beginningWith(start, maxFiles)));
    const joined = new Map<string, TermEntry>();
    for (const [at, entries] of found.entries()) {
      for (const [term, [first = 0, ...gaps], weights] of entries) {
        const [, newerGaps = [], newerWeights = []] = joined.get(term) ?? [];
        const gap = (this.#starts[at] ?? 0) + first - newerGaps.reduce((sum, each) => sum + each, 0);
        joined.set(term, [term, newerGaps.concat(gap, gaps), newerWeights.concat(weights)]);
      }
    }
    return [...joined.values()].sort(([a], [b]) => (a < b ? -1 : 1));
  }

  async exactly(term: string): Promise<TermEntry[]> {
    return (await this.beginningWith(term, 1)).filter(([found]) => found === term);
  }

  async text(node: number): Promise<NodeText | undefined> {
    const at = this.#starts.findLastIndex((start) => start <= node);
    return this.#segments[at]?.text(node - (this.#starts[at] ?? 0));
  }

  /** The words whose length is within `distance` of `length`. */
  async words(length: number, distance: number): Promise<SearchableMap<true>[]> {
    return (await Promise.all(this.#segments.map((segment) => segment.words(length, distance)))).flat();
  }
}
