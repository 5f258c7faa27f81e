import type { Listing } from "../view/filter.ts";
import { oneLine } from "../view/format.ts";
import { nodeHref } from "../view/links.ts";
import type { Quote, Row } from "../view/rows.ts";
import { day } from "./dates.ts";
import { db, once } from "./db.ts";
import { valuesByKey } from "./nodes.ts";
import { projectLabel } from "./projects.ts";
import { type Evidence, quoteOf } from "./quotes.ts";

export interface Lesson {
  id: string;
  node_id: string;
  project: string;
  level: string;
  summary: string | null;
  details: string | null;
  confidence: string;
  basis: string | null;
  subject: string | null;
  created_at: string;
}

const BASES: ReadonlyMap<string | null, string> = new Map([
  ["instruction", "from an instruction"],
  ["correction", "from a correction"],
  ["fix", "from a failure and its fix"],
  ["remedy", "from a failure and its remedy"],
  ["inferred", "inferred by a model"],
]);

/** The newest lessons that meet a condition on `l` (lessons) and `n` (nodes). */
export function findLessons(condition: string, limit: number, ...values: string[]): Lesson[] {
  const sql = `SELECT l.*, n.project FROM lessons l JOIN nodes n ON n.id = l.node_id
    WHERE ${condition} ORDER BY l.created_at DESC, l.id LIMIT ?`;
  return db.all<Lesson>(sql, ...values, limit);
}

export function evidenceOf({ id, node_id }: Lesson, limit: number): Quote[] {
  const sql = "SELECT quote, seq, line FROM lesson_evidence WHERE lesson_id = ? ORDER BY position LIMIT ?";
  return db.all<Evidence>(sql, id, limit).flatMap((evidence) => quoteOf(node_id, evidence, 220) ?? []);
}

export function lessonTitle({ summary, level }: Lesson): string {
  return summary === null ? `A ${level} lesson; its text is not published` : oneLine(summary, 280);
}

export function lessonFacts({ level, subject, confidence, basis }: Lesson): string[] {
  return [
    subject ? `${level}: ${oneLine(subject, 60)}` : `${level} level`,
    `${confidence} confidence`,
    BASES.get(basis) ?? "",
  ];
}

export function lessonRow(lesson: Lesson): Row {
  return {
    title: lessonTitle(lesson),
    href: `${nodeHref(lesson.node_id)}#lessons`,
    day: day(lesson.created_at),
    facts: [projectLabel(lesson.project), ...lessonFacts(lesson)],
    quote: evidenceOf(lesson, 1)[0],
  };
}

/** The newest lessons that have a text, each text once. */
export function newestLessons(limit: number, condition = "1", ...values: string[]): Row[] {
  const lessons = findLessons(`l.summary IS NOT NULL AND ${condition}`, limit * 10, ...values);
  return [...Map.groupBy(lessons, ({ summary }) => summary).values()]
    .slice(0, limit)
    .flatMap(([newest]) => (newest ? lessonRow(newest) : []));
}

export const lessonListing: () => Listing = once(() => {
  const tags = valuesByKey("SELECT lesson_id AS key, tag AS value FROM lesson_tags");
  return {
    noun: "lesson",
    facets: [
      { name: "level", label: "Level" },
      { name: "project", label: "Project" },
      { name: "confidence", label: "Confidence" },
      { name: "basis", label: "Basis" },
      { name: "tag", label: "Tag" },
    ],
    items: findLessons("1", -1).map((lesson) => ({
      ...lessonRow(lesson),
      values: [
        [lesson.level],
        [projectLabel(lesson.project)],
        [lesson.confidence],
        lesson.basis ? [lesson.basis] : [],
        tags(lesson.id),
      ],
    })),
  };
});
