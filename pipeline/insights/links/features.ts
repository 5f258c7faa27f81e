import type { Db } from "../../db/connection.ts";
import { fileKey, hashOf, KEY_KINDS, keyOf } from "./keys.ts";
import { isUbiquitous, mentionsIn } from "./mentions.ts";
import { type Term, termsIn, wordKeys } from "./words.ts";

/** A thing that two nodes can have in common. `id` holds the project where it means something only there. */
export type Label = [id: string, shown: string];

/** All that links are made from. It depends on its node alone. */
export interface Features {
  project: string;
  terms: Term[];
  files: string[];
  mentions: Label[];
  patterns: Label[];
}

/** With fewer words, as in "go on" or "run the tests", there is no subject to compare. */
const LEAST_WORDS = 3;
const MOST = { prompts: 4, files: 16, mentions: 6, patterns: 6 };

const NODE = `SELECT coalesce(project, '') AS project, title,
  iif(analyzed_by IS NOT NULL OR NOT EXISTS (SELECT 1 FROM activity_events WHERE node_id = id), summary, '') AS summary
  FROM nodes WHERE id = ?`;
const TEXTS = `SELECT event_type = 'user_message' AS isPrompt,
    coalesce(payload ->> 'text', payload ->> 'command', '') AS text, iif(action IS NULL, NULL, payload ->> 'result') AS result
  FROM activity_events WHERE node_id = ? AND source <> 'system' AND (event_type = 'user_message' OR action = 'shell'
    AND (payload GLOB '*git commit*' OR payload GLOB '*gh [ip][sr]*')) ORDER BY seq`;
const PATTERNS = `SELECT p.id, p.pattern FROM pattern_occurrences o JOIN failure_patterns p ON p.id = o.pattern_id
  WHERE o.node_id = ? GROUP BY p.id ORDER BY total(o.spent_tokens) DESC, p.id LIMIT ${MOST.patterns}`;

/** The output of a command that makes a commit, an issue or a pull request names it. Other output is mostly lists. */
const CREATES = /\bgit commit|\bgh (?:issue|pr) create/;

export function featuresOf(db: Db, id: string): Features {
  const { project = "", title, summary } = db.get<Record<string, string>>(NODE, id) ?? {};
  const texts = db.all<{ isPrompt: number; text: string; result: string | null }>(TEXTS, id);
  const prompts = texts.flatMap(({ isPrompt, text }) => (isPrompt ? text : []));
  const topics = db.column<string>("SELECT topic FROM topics WHERE node_id = ? ORDER BY topic", id);
  const files = db.column<string>("SELECT path FROM files_touched WHERE node_id = ? ORDER BY path", id);
  const named = texts.flatMap(({ text, result }) => (result && CREATES.test(text) ? [text, result] : text));
  const mentions = [...new Set(named.flatMap((text) => mentionsIn(text, project)))]
    .sort((a, b) => Number(b.startsWith("issue")) - Number(a.startsWith("issue")))
    .slice(0, MOST.mentions);
  const patterns = db.all<{ id: string; pattern: string }>(PATTERNS, id);
  return {
    project,
    terms: termsIn([title ?? "", ...topics, summary ?? "", ...prompts.slice(0, MOST.prompts)], project),
    // Of many files, those with the least hashes are a sample that two nodes agree on.
    files: files
      .filter((path) => !isUbiquitous(path))
      .sort((a, b) => hashOf(a) - hashOf(b))
      .slice(0, MOST.files),
    mentions: mentions.map((shown) => [shown.startsWith("issue #") ? `${project}\0${shown}` : shown, shown]),
    // "A file does not exist" ties two projects no closer; a missing `pytest` does.
    patterns: patterns.map(({ id, pattern }) => [/[`'\d]/.test(pattern) ? id : `${project}\0${id}`, pattern]),
  };
}

export function keysOf({ project, terms, files, mentions, patterns }: Features): number[] {
  const keys = [
    ...(terms.length >= LEAST_WORDS ? wordKeys(terms) : []),
    ...files.map((path) => fileKey(project, path)),
    ...mentions.map(([id]) => keyOf(KEY_KINDS.mention, hashOf(id))),
    ...patterns.map(([id]) => keyOf(KEY_KINDS.pattern, hashOf(id))),
  ];
  return [...new Set(keys)];
}
