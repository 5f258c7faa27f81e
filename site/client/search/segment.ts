import SearchableMap from "minisearch/SearchableMap";
import {
  type NodeText,
  type PartKind,
  partFile,
  type SegmentHead,
  type TermEntry,
} from "../../../pipeline/publish/formats/search.ts";

/** Fetches a JSON file by its path in the site. */
export type Load = <Value>(path: string) => Promise<Value>;

/** Bounds the download for a beginning that a great many words share. */
const MAX_FILES_FOR_BEGINNING = 5;

function remembered<Value>(kept: Map<number, Promise<Value>>, key: number, make: () => Promise<Value>): Promise<Value> {
  const value = kept.get(key) ?? make();
  kept.set(key, value);
  return value;
}

/** The index of a run of nodes, as files, each fetched once and only when needed. */
export class Segment {
  readonly head: SegmentHead;
  readonly #name: string;
  readonly #load: Load;
  readonly #terms = new Map<number, Promise<TermEntry[]>>();
  readonly #texts = new Map<number, Promise<NodeText[]>>();
  readonly #words = new Map<number, Promise<SearchableMap<true>>>();

  constructor(name: string, head: SegmentHead, load: Load) {
    this.#name = name;
    this.head = head;
    this.#load = load;
  }

  #part<Value>(kind: PartKind, number: number): Promise<Value> {
    return this.#load(partFile(this.#name, kind, number));
  }

  async beginningWith(start: string, maxFiles: number = MAX_FILES_FOR_BEGINNING): Promise<TermEntry[]> {
    const firsts = this.head.terms;
    const from = firsts.findLastIndex((first) => first <= start);
    const files = firsts.flatMap((first, file) => (file === from || first.startsWith(start) ? file : []));
    const loading = files
      .slice(0, maxFiles)
      .map((file) => remembered(this.#terms, file, () => this.#part("terms", file)));
    return (await Promise.all(loading)).flatMap((entries) => entries.filter(([term]) => term.startsWith(start)));
  }

  async text(node: number): Promise<NodeText | undefined> {
    const file = this.head.texts.findLastIndex((first) => first <= node);
    const texts = await remembered(this.#texts, file, () => this.#part("texts", file));
    return texts[node - (this.head.texts[file] ?? 0)];
  }

  /** The words whose length is within `distance` of `length`. */
  words(length: number, distance: number): Promise<SearchableMap<true>[]> {
    const load = async (wanted: number): Promise<SearchableMap<true>> =>
      SearchableMap.from((await this.#part<string[]>("words", wanted)).map((word) => [word, true]));
    const lengths = this.head.words.filter((other) => Math.abs(other - length) <= distance);
    return Promise.all(lengths.map((wanted) => remembered(this.#words, wanted, () => load(wanted))));
  }
}
