import { oneLine } from "../view/format.ts";
import type { Quote } from "../view/rows.ts";
import { db, once } from "./db.ts";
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

/** The newest published lessons that meet a condition on `l` (lessons) and `n` (nodes). */
export function findLessons(condition: string, limit: number, ...values: string[]): Lesson[] {
  const sql = `SELECT l.*, n.project FROM lessons l JOIN nodes n ON n.id = l.node_id
    WHERE l.summary IS NOT NULL AND ${condition} ORDER BY l.created_at DESC, l.id LIMIT ?`;
  return db.all<Lesson>(sql, ...values, limit);
}

const quotes = once(() => {
  const sql = "SELECT lesson_id, quote, seq, line FROM lesson_evidence ORDER BY position";
  return Map.groupBy(db.all<Evidence & { lesson_id: string }>(sql), ({ lesson_id }) => lesson_id);
});

export function evidenceOf({ id, node_id }: Lesson, limit: number): Quote[] {
  return (quotes().get(id) ?? []).slice(0, limit).flatMap((evidence) => quoteOf(node_id, evidence, 220) ?? []);
}

export function lessonTitle({ summary }: Lesson): string {
  return oneLine(summary ?? "", 280);
}

export function lessonFacts({ level, subject, confidence, basis }: Lesson): string[] {
  return [
    subject ? `${level}: ${oneLine(subject, 60)}` : `${level} level`,
    `${confidence} confidence`,
    BASES.get(basis) ?? "",
  ];
}
