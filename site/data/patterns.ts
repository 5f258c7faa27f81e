import type { FailureHead, FailureList, Happening } from "../view/failures.ts";
import type { Facet } from "../view/filter.ts";
import { oneLine, spaced } from "../view/format.ts";
import { href } from "../view/links.ts";
import { cardsOfPattern } from "./cards.ts";
import { day } from "./dates.ts";
import { db, once } from "./db.ts";
import { projectFacet } from "./projects.ts";
import { eventHref } from "./quotes.ts";
import { tokenPrice, valuesOf, wholeSpan, workOf } from "./work.ts";

/** So many of the most frequent failures get a page, and so many of the costliest. The others link to a session. */
const PAGES = 300;

export interface Occurrence {
  pattern_id: string;
  node_id: string;
  seq: number | null;
  error_id: string | null;
  signal_id: string | null;
  timestamp: string;
  day: string;
  model: string | null;
  tool: string | null;
  /** What changed before it worked. */
  fix: string | null;
  seconds: number;
  cost: number | null;
  unpriced: number;
}

export interface Pattern {
  id: string;
  /** Its position among all. */
  at: number;
  title: string;
  kind: string;
  cause: string | null;
  fix: string | null;
  explained_by: string | null;
  /** What helps with this kind of failure in general. */
  advice: string | null;
  actionable: number;
  hasPage: boolean;
  /** Newest first. */
  occurrences: Occurrence[];
}

/** Newest first. */
export const allOccurrences: () => Occurrence[] = once(() =>
  db
    .all<Occurrence>(`SELECT pattern_id, node_id, seq, error_id, signal_id, timestamp, model, tool, fix,
      coalesce(spent_seconds, 0) AS seconds, round(spent_cost, 6) AS cost, coalesce(unpriced_tokens, 0) AS unpriced
      FROM pattern_occurrences ORDER BY timestamp DESC, node_id, seq DESC`)
    .map((occurrence) => ({ ...occurrence, day: day(occurrence.timestamp) })),
);

/** The most frequent first. */
export const allPatterns: () => Map<string, Pattern> = once(() => {
  const grouped = Map.groupBy(allOccurrences(), ({ pattern_id }) => pattern_id);
  const rows = db.all<Pattern & { priority: number }>(
    `SELECT id, pattern AS title, coalesce(kind, 'other') AS kind, cause, fix, explained_by, actionable,
      learning_opportunity AS advice,
      row_number() OVER (ORDER BY actionable DESC, coalesce(spent_cost, 0) + coalesce(unpriced_tokens, 0) * ? DESC) AS priority
    FROM failure_patterns WHERE occurrences > 0 ORDER BY occurrences DESC, last_seen DESC, id`,
    tokenPrice(),
  );
  const reported = new Set(
    db.column<string>("SELECT markdown FROM reports").flatMap((text) => text.match(/\b[\da-f]{16}\b/g) ?? []),
  );
  return new Map(
    rows.map((row, at) => {
      const hasPage = at < PAGES || row.priority <= PAGES || reported.has(row.id);
      return [row.id, { ...row, at, title: oneLine(row.title, 180), hasPage, occurrences: grouped.get(row.id) ?? [] }];
    }),
  );
});

export function occurrenceHref({ node_id, seq }: Occurrence): string {
  return eventHref(node_id, seq) ?? workOf(node_id).href;
}

export function patternHref({ id, hasPage, occurrences: [newest] }: Pattern): string {
  return hasPage || !newest ? href(`failures/${id}/`) : occurrenceHref(newest);
}

export const FACETS: Facet[] = [
  projectFacet(),
  { name: "person", label: "Person" },
  { name: "model", label: "Model" },
  { name: "tool", label: "Tool" },
  { name: "agent", label: "Agent" },
];

export function happening({ node_id, day, model, tool, cost, unpriced, seconds }: Occurrence): Happening {
  const { session, project, person, agent } = workOf(node_id);
  return { day, values: valuesOf(project, person, model, tool, agent), session, cost, unpriced, seconds };
}

function headOf(pattern: Pattern): FailureHead {
  const [card] = cardsOfPattern(pattern.id);
  // An observed fix ends with a count of all time, which a filtered list must not show.
  const fix =
    pattern.fix?.replace(/ \([\d,]+ of [\d,]+ times\)/, "") ??
    (card?.status === "accepted" ? card.text : null) ??
    pattern.advice;
  return {
    title: pattern.title,
    href: patternHref(pattern),
    hasPage: pattern.hasPage,
    kind: spaced(pattern.kind),
    cause: pattern.cause ? oneLine(pattern.cause, 160) : undefined,
    fix: fix ? oneLine(fix, 220) : undefined,
    actionable: Boolean(pattern.actionable),
    lesson: card?.status,
  };
}

export const failureList: () => FailureList = once(() => ({
  noun: "failure",
  facets: [...FACETS, { name: "kind", label: "Kind" }],
  failures: [...allPatterns().values()].map(headOf),
  items: allOccurrences().map((occurrence) => {
    const [pattern, fact] = [allPatterns().get(occurrence.pattern_id), happening(occurrence)];
    return { ...fact, values: [...fact.values, ...valuesOf(spaced(pattern?.kind ?? ""))], group: pattern?.at };
  }),
  span: wholeSpan(),
  tokenPrice: tokenPrice(),
}));
