import type { Failure } from "../view/failure.ts";
import { compact, duration, oneLine, percent, perHundred, plural, whole } from "../view/format.ts";
import { nodeHref } from "../view/links.ts";
import type { Row } from "../view/rows.ts";
import { allCards, cardRow } from "./cards.ts";
import { date } from "./dates.ts";
import { db, once } from "./db.ts";
import { type ErrorRow, failureOf } from "./failures.ts";
import { nodesById } from "./nodes.ts";
import type { Share } from "./overview.ts";
import { distinct, type Occurrence, type Pattern } from "./patterns.ts";
import { projectLabel } from "./projects.ts";
import { quoteOf } from "./quotes.ts";
import { type Stat, sum } from "./totals.ts";

const LISTED = 15;

export interface PatternPage {
  stats: Stat[];
  byModel: Share[];
  byProject: Share[];
  /** The newest failure that was resolved. */
  resolution?: Failure | undefined;
  cards: Row[];
  latest: Row[];
}

const callsByProject = once(() => {
  const sql =
    "SELECT project, action, sum(calls) AS calls FROM tool_usage JOIN nodes n ON n.id = node_id GROUP BY 1, 2";
  return Map.groupBy(db.all<{ project: string; action: string; calls: number }>(sql), ({ project }) => project);
});

const cardsByPattern = once(() => Map.groupBy(allCards().values(), ({ pattern_id }) => pattern_id));

function shares(names: readonly (string | null)[]): Share[] {
  const groups = [...Map.groupBy(names, (name) => name ?? "unknown")].sort((a, b) => b[1].length - a[1].length);
  return groups.slice(0, 6).map(([label, { length }]) => ({
    label: oneLine(label, 60),
    figure: whole(length),
    parts: [{ name: "count", share: length / names.length }],
  }));
}

function errorAt({ error_id }: Occurrence): ErrorRow | undefined {
  return db.get<ErrorRow>("SELECT * FROM tool_errors WHERE id = ?", error_id);
}

function occurrenceRow(occurrence: Occurrence): Row {
  const { node_id, seq, signal_id, project, model, day } = occurrence;
  const error = errorAt(occurrence);
  const quote = error
    ? (error.message ?? error.context)
    : db.column<string | null>("SELECT detail FROM signals WHERE id = ?", signal_id)[0];
  return {
    title: nodesById().get(node_id)?.title ?? node_id,
    href: `${nodeHref(node_id)}#failures`,
    day,
    state: error && (occurrence.resolved ? "resolved" : "unresolved"),
    facts: [projectLabel(project), model ?? ""],
    quote: quoteOf(node_id, { quote: quote ?? null, seq, line: error?.line ?? null }),
  };
}

function statsOf(occurrences: readonly Occurrence[]): Stat[] {
  const count = occurrences.length;
  const seen = {
    label: "Occurrences",
    value: whole(count),
    note: `since ${date(occurrences.at(-1)?.timestamp ?? null)}`,
  };
  const actions = distinct(occurrences, "action");
  if (actions.length === 0) return [seen, { label: "Last seen", value: date(occurrences[0]?.timestamp ?? null) }];
  const usage = distinct(occurrences, "project").flatMap((project) => callsByProject().get(project) ?? []);
  const calls = sum(usage, ({ action, calls }) => (actions.includes(action) ? calls : 0));
  const seconds = sum(occurrences, ({ seconds }) => seconds);
  const resolved = sum(occurrences, ({ resolved }) => resolved);
  return [
    seen,
    {
      label: "Per 100 calls",
      value: perHundred(count, calls),
      note: `of ${plural(calls, `${actions.join(" or ")} call`)} in its projects`,
    },
    { label: "Resolved", value: percent(resolved, count), note: `${whole(resolved)} of ${whole(count)}` },
    {
      label: "Spent on it",
      value: seconds > 0 ? duration(seconds) : "–",
      note: `${compact(sum(occurrences, ({ tokens }) => tokens))} tokens`,
    },
  ];
}

export function patternPage({ id, occurrences }: Pattern): PatternPage {
  const resolved = occurrences.find((occurrence) => occurrence.resolved);
  const error = resolved && errorAt(resolved);
  return {
    stats: statsOf(occurrences),
    byModel: shares(occurrences.map(({ model }) => model)),
    byProject: shares(occurrences.map(({ project }) => projectLabel(project))),
    resolution: error?.resolved_context ? failureOf(error) : undefined,
    cards: (cardsByPattern().get(id) ?? []).slice(0, 5).map(cardRow),
    latest: occurrences.slice(0, LISTED).map(occurrenceRow),
  };
}
