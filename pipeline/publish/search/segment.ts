import { SEARCH_FIELDS } from "../../core/search.ts";
import { isSpelled, wordsOf } from "../../core/words.ts";
import type { SiteFiles } from "../formats/files.ts";
import {
  type NodeText,
  partFile,
  type SegmentHead,
  segmentFile,
  segmentFolder,
  type TermEntry,
} from "../formats/search.ts";
import type { SearchDocument } from "./document.ts";

/** For each term, pairs of a node's number and the term's weight there, in one flat list. */
type Postings = Map<string, number[]>;

/** About 8 kB gzipped. In a very large brain the files grow instead, so that a beginning spans as few of them. */
const POSTINGS_PER_FILE = 4000;
const MAX_TERM_FILES = 800;

/** Ten results may lie in ten files, which must all arrive within a tenth of a second. */
const TEXT_BYTES_PER_FILE = 8000;

/** Gives the number of words in the document. */
function addDocument(postings: Postings, node: number, { shown, filters }: SearchDocument): number {
  const add = (term: string, weight: number): void => {
    const list = postings.get(term);
    if (!list) postings.set(term, [node, weight]);
    else if (list[list.length - 2] === node) list[list.length - 1] = (list[list.length - 1] ?? 0) + weight;
    else list.push(node, weight);
  };
  let size = 0;
  for (const [field, text] of shown.passages) {
    const { weight } = SEARCH_FIELDS[field];
    const terms = wordsOf(text, "index");
    for (const term of terms) add(term, weight);
    size += terms.length;
  }
  for (const term of filters) add(term, 1);
  return size;
}

function entryOf(term: string, list: readonly number[]): TermEntry {
  const entry: TermEntry = [term, [], []];
  for (let at = 0; at < list.length; at += 2) {
    entry[1].push((list[at] ?? 0) - (at > 0 ? (list[at - 2] ?? 0) : 0));
    entry[2].push(list[at + 1] ?? 0);
  }
  return entry;
}

function* termFiles(postings: Postings, terms: readonly string[]): Generator<TermEntry[]> {
  let total = 0;
  for (const list of postings.values()) total += list.length / 2;
  const limit = Math.max(POSTINGS_PER_FILE, total / MAX_TERM_FILES);
  let [entries, size]: [TermEntry[], number] = [[], 0];
  for (const [at, term] of terms.entries()) {
    const entry = entryOf(term, postings.get(term) ?? []);
    entries.push(entry);
    size += entry[1].length + term.length / 2;
    if (size < limit && at < terms.length - 1) continue;
    yield entries;
    [entries, size] = [[], 0];
  }
}

function withoutEvents(shown: NodeText): NodeText {
  return { ...shown, passages: shown.passages.filter(([, , seq]) => seq === undefined) };
}

/** Writes the index of some nodes, and gives the size of its texts. `room` is what those may take. */
export function writeSegment(site: SiteFiles, name: string, documents: Iterable<SearchDocument>, room: number): number {
  const head: SegmentHead = { terms: [], texts: [], sizes: [], words: [] };
  const postings: Postings = new Map();
  let [texts, length, bytes, isWhole]: [string[], number, number, boolean] = [[], 0, 0, true];
  const writeTexts = (): void => {
    bytes += site.write(partFile(name, "texts", head.texts.length - 1), `[${texts}]`, isWhole ? name : undefined);
    [texts, length] = [[], 0];
  };
  for (const document of documents) {
    const node = head.sizes.length;
    head.sizes.push(addDocument(postings, node, document));
    if (texts.length === 0) head.texts.push(node);
    // Without room, older nodes are still found by their words, but show no event and match no phrase in one.
    // They stay in the same files, which a browser may have cached under this name.
    const json = JSON.stringify(document.shown);
    isWhole = bytes < room;
    texts.push(isWhole ? json : JSON.stringify(withoutEvents(document.shown)));
    length += json.length;
    if (length >= TEXT_BYTES_PER_FILE) writeTexts();
  }
  if (texts.length > 0) writeTexts();

  const terms = [...postings.keys()].sort();
  for (const entries of termFiles(postings, terms)) {
    site.write(partFile(name, "terms", head.terms.length), JSON.stringify(entries), name);
    head.terms.push(entries[0]?.[0] ?? "");
  }
  for (const [letters, words] of Map.groupBy(terms.filter(isSpelled), (word) => word.length)) {
    head.words.push(letters);
    site.write(partFile(name, "words", letters), JSON.stringify(words), name);
  }
  site.write(segmentFile(name), JSON.stringify(head), isWhole ? name : undefined);
  return bytes;
}

/** Keeps the earlier build's segment if all of it is there and its texts have room, and gives their size. */
export function keepSegment(site: SiteFiles, name: string, room: number): number | undefined {
  const folder = segmentFolder(name);
  const files = [...site.place.earlier.keys()].filter((file) => file.startsWith(folder));
  if (![segmentFile(name), ...files].every((file) => site.keep(file, name) !== undefined)) return undefined;
  const texts = files.filter((file) => file.startsWith(`${folder}texts-`));
  const bytes = texts.reduce((sum, file) => sum + (site.files.get(file)?.bytes ?? 0), 0);
  return bytes <= room ? bytes : undefined;
}
