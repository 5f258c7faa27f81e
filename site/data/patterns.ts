import type { Listing } from "../view/filter.ts";
import { duration, oneLine, plural, spaced, whole } from "../view/format.ts";
import { href, nodeHref } from "../view/links.ts";
import type { Row } from "../view/rows.ts";
import { day } from "./dates.ts";
import { db, once } from "./db.ts";
import { trendOf } from "./periods.ts";
import { projectLabel } from "./projects.ts";
import { sum } from "./totals.ts";

/** The most frequent patterns get a page. Each of the others links to the node where it was last seen. */
const PAGES = 300;

export interface Occurrence {
  pattern_id: string;
  node_id: string;
  project: string;
  seq: number | null;
  error_id: string | null;
  signal_id: string | null;
  timestamp: string;
  day: string;
  model: string | null;
  tool: string | null;
  action: string | null;
  seconds: number;
  tokens: number;
  resolved: number;
}

export interface Pattern {
  id: string;
  title: string;
  kind: string;
  lesson: string | null;
  hasPage: boolean;
  /** Newest first. */
  occurrences: Occurrence[];
}

/** The most frequent first. */
export const allPatterns: () => Map<string, Pattern> = once(() => {
  const occurrences = db.all<Occurrence>(`SELECT o.*, n.project, coalesce(o.spent_seconds, 0) AS seconds,
    coalesce(o.spent_tokens, 0) AS tokens, e.resolved_seq IS NOT NULL AS resolved
    FROM pattern_occurrences o JOIN nodes n ON n.id = o.node_id LEFT JOIN tool_errors e ON e.id = o.error_id
    ORDER BY o.timestamp DESC`);
  for (const occurrence of occurrences) occurrence.day = day(occurrence.timestamp);
  const grouped = Map.groupBy(occurrences, ({ pattern_id }) => pattern_id);
  const rows =
    db.all<Pattern>(`SELECT id, pattern AS title, coalesce(kind, 'other') AS kind, learning_opportunity AS lesson
    FROM failure_patterns WHERE occurrences > 0 ORDER BY occurrences DESC, last_seen DESC, id`);
  return new Map(
    rows.map((row, rank) => [
      row.id,
      { ...row, title: oneLine(row.title, 180), hasPage: rank < PAGES, occurrences: grouped.get(row.id) ?? [] },
    ]),
  );
});

export function patternHref({ id, hasPage, occurrences }: Pattern): string {
  return hasPage ? href(`patterns/${id}/`) : `${nodeHref(occurrences[0]?.node_id ?? "")}#failures`;
}

export function distinct(
  occurrences: readonly Occurrence[],
  field: "project" | "model" | "tool" | "action" | "node_id",
): string[] {
  return [...new Set(occurrences.flatMap((occurrence) => occurrence[field] ?? []))];
}

export function patternRow(pattern: Pattern, occurrences: readonly Occurrence[] = pattern.occurrences): Row {
  const [projects, seconds] = [distinct(occurrences, "project"), sum(occurrences, ({ seconds }) => seconds)];
  return {
    title: pattern.title,
    href: patternHref(pattern),
    day: occurrences[0]?.day ?? "",
    facts: [
      spaced(pattern.kind),
      projects.length === 1 ? projectLabel(projects[0] ?? "") : plural(projects.length, "project"),
      plural(distinct(occurrences, "node_id").length, "node"),
      seconds > 0 ? `${duration(seconds)} spent` : "",
    ],
    figure: `${whole(occurrences.length)}×`,
    trend: trendOf(occurrences),
  };
}

/** The patterns that most of these occurrences belong to. Those before the day `from` count only for the trend. */
export function topPatterns(occurrences: readonly Occurrence[], limit: number, from = ""): Row[] {
  return [...Map.groupBy(occurrences, ({ pattern_id }) => pattern_id)]
    .map(([id, all]) => ({ pattern: allPatterns().get(id), all, counted: all.filter(({ day }) => day >= from) }))
    .sort((a, b) => b.counted.length - a.counted.length)
    .slice(0, limit)
    .flatMap(({ pattern, all, counted }) =>
      pattern && counted.length > 0 ? { ...patternRow(pattern, counted), trend: trendOf(all) } : [],
    );
}

export const allOccurrences: () => Occurrence[] = once(() =>
  [...allPatterns().values()].flatMap(({ occurrences }) => occurrences),
);

export const patternListing: () => Listing = once(() => ({
  noun: "pattern",
  facets: [
    { name: "kind", label: "Kind" },
    { name: "project", label: "Project" },
    { name: "model", label: "Model" },
    { name: "tool", label: "Tool" },
  ],
  items: [...allPatterns().values()].map((pattern) => ({
    ...patternRow(pattern),
    values: [
      [spaced(pattern.kind)],
      distinct(pattern.occurrences, "project").map(projectLabel),
      distinct(pattern.occurrences, "model"),
      distinct(pattern.occurrences, "tool"),
    ],
  })),
}));
