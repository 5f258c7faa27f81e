import type { Passage } from "../../core/search.ts";

// The files of the site's search index. This module also runs in the browser.

export const SEARCH_HEAD = "data/search/index.json";

/** The one file that keeps its name from build to build. */
export interface SearchHead {
  /** Each is the index of a run of nodes, newest first. Its name is a hash of them, so cached parts of two never meet. */
  segments: string[];
}

/** A segment's nodes are numbered from 0, newest first. */
export interface SegmentHead {
  /** The first term of each file of terms. Terms are sorted, so those with one beginning lie together. */
  terms: string[];
  /** The first node of each file of texts. */
  texts: number[];
  /** The number of words in each node. */
  sizes: number[];
  /** The lengths of word that have a file of words, in which a typo is looked up. */
  words: number[];
}

export type PartKind = "terms" | "texts" | "words";

/** A term; the nodes that hold it, each as its distance from the one before; and its weight in each. */
export type TermEntry = [term: string, gaps: number[], weights: number[]];

/** What a result shows. */
export interface NodeText {
  id: string;
  session: string;
  title: string;
  day: string;
  facts: string[];
  /** All that was indexed, so that a phrase can be verified and any match shown. */
  passages: Passage[];
}

export const FILTERS = ["project", "person", "model", "type", "outcome", "agent", "tag"] as const;
export type Filter = (typeof FILTERS)[number];

export function segmentFolder(segment: string): string {
  return `data/search/${segment}/`;
}

export function segmentFile(segment: string): string {
  return `${segmentFolder(segment)}head.json`;
}

export function partFile(segment: string, kind: PartKind, number: number): string {
  return `${segmentFolder(segment)}${kind}-${number}.json`;
}

/** A filter's values are terms too. No word begins with a colon. */
export function filterTerm(filter: Filter, value: string): string {
  return `:${filter}:${value.toLowerCase()}`;
}
