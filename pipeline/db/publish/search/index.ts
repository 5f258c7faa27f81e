import { stableId } from "../../../model/ids.ts";
import type { Db } from "../../connection.ts";
import type { Edition } from "../edition.ts";
import { type SearchDocument, searchDocuments } from "./documents.ts";
import { partFile, SEARCH_HEAD, type SearchHead, type TermEntry } from "./format.ts";
import { isSpelled, termsOf } from "./terms.ts";

/** For each term, pairs of a node's number and the term's weight there, in one flat list. */
type Postings = Map<string, number[]>;
type File = [path: string, json: string];

/** About 8 kB gzipped. In a very large brain the files grow instead, so that a beginning spans as few of them. */
const POSTINGS_PER_FILE = 4000;
const MAX_TERM_FILES = 800;

/** Ten results may lie in ten files, which must all arrive within a tenth of a second. */
const TEXT_BYTES_PER_FILE = 8000;

/** Gives the number of words in the document. */
function addDocument(postings: Postings, node: number, { texts, filters }: SearchDocument): number {
  const add = (term: string, weight: number): void => {
    const list = postings.get(term);
    if (!list) postings.set(term, [node, weight]);
    else if (list[list.length - 2] === node) list[list.length - 1] = (list[list.length - 1] ?? 0) + weight;
    else list.push(node, weight);
  };
  let size = 0;
  for (const [text, weight] of texts) {
    const terms = termsOf(text, "index");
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

function* termFiles(postings: Postings, terms: readonly string[], head: SearchHead): Generator<File> {
  let total = 0;
  for (const list of postings.values()) total += list.length / 2;
  const limit = Math.max(POSTINGS_PER_FILE, total / MAX_TERM_FILES);
  let [entries, size]: [TermEntry[], number] = [[], 0];
  for (const [at, term] of terms.entries()) {
    if (entries.length === 0) head.terms.push(term);
    const entry = entryOf(term, postings.get(term) ?? []);
    entries.push(entry);
    size += entry[1].length + term.length / 2;
    if (size < limit && at < terms.length - 1) continue;
    yield [partFile(head.version, "terms", head.terms.length - 1), JSON.stringify(entries)];
    [entries, size] = [[], 0];
  }
}

/** The files of the search index for a published database, each as soon as it is whole. */
export function* searchFiles(db: Db, edition: Pick<Edition, "timezone" | "builtAt">): Generator<File> {
  const head: SearchHead = { version: stableId(edition.builtAt), terms: [], texts: [], sizes: [], words: [] };
  const postings: Postings = new Map();
  let texts = "";
  const textFile = (): File => [partFile(head.version, "texts", head.texts.length - 1), `[${texts.slice(1)}]`];
  for (const document of searchDocuments(db, edition.timezone)) {
    const node = head.sizes.length;
    head.sizes.push(addDocument(postings, node, document));
    if (texts === "") head.texts.push(node);
    texts += `,${JSON.stringify(document.shown)}`;
    if (texts.length < TEXT_BYTES_PER_FILE) continue;
    yield textFile();
    texts = "";
  }
  if (texts !== "") yield textFile();

  const terms = [...postings.keys()].sort();
  yield* termFiles(postings, terms, head);
  for (const [length, words] of Map.groupBy(terms.filter(isSpelled), (word) => word.length)) {
    head.words.push(length);
    yield [partFile(head.version, "words", length), JSON.stringify(words)];
  }
  yield [SEARCH_HEAD, JSON.stringify(head)];
}
