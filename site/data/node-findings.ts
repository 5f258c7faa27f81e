import type { Failure } from "../view/failure.ts";
import { oneLine, spaced } from "../view/format.ts";
import type { Quote, Row } from "../view/rows.ts";
import { db } from "./db.ts";
import { decisionRows } from "./decisions.ts";
import { type ErrorRow, failureOf } from "./failures.ts";
import { evidenceOf, findLessons, lessonFacts, lessonTitle } from "./lessons.ts";
import type { NodeContext } from "./node-context.ts";
import { quoteOf } from "./quotes.ts";

// The limits here and in node.ts keep the page of the largest node within its budget.

interface NodeLesson {
  title: string;
  details: string;
  facts: string[];
  evidence: Quote[];
  card?: { status: string; href: string } | undefined;
}

function lessonsOf(nodeId: string, { cards }: NodeContext): NodeLesson[] {
  return findLessons("l.node_id = ?", 12, nodeId).map((lesson) => ({
    title: lessonTitle(lesson),
    details: oneLine(lesson.details ?? "", 240),
    facts: lessonFacts(lesson).filter(Boolean),
    evidence: evidenceOf(lesson, 2),
    card: cards.find((card) => card.lesson === lesson.id),
  }));
}

function failuresOf(nodeId: string, { patterns }: NodeContext): Failure[] {
  return db
    .all<ErrorRow & { id: string }>("SELECT * FROM tool_errors WHERE node_id = ? ORDER BY seq LIMIT 20", nodeId)
    .map((error) => ({ ...failureOf(error), pattern: patterns.find((pattern) => pattern.error === error.id) }));
}

function signalsOf(nodeId: string): Row[] {
  const sql = `SELECT type, variety, detail AS quote, events ->> '$[#-1].seq' AS seq, events ->> '$[#-1].line' AS line
    FROM signals WHERE node_id = ? ORDER BY created_at LIMIT 10`;
  type Signal = { type: string; variety: string | null; quote: string | null; seq: number | null; line: number | null };
  return db.all<Signal>(sql, nodeId).map((signal) => ({
    title: `${spaced(signal.type)}${signal.variety ? `: ${oneLine(signal.variety, 60)}` : ""}`,
    day: "",
    facts: [],
    quote: quoteOf(nodeId, signal, 200),
  }));
}

/** What the analysis says of the models and the prompting. */
function observationsOf(nodeId: string): Row[] {
  const sql = `SELECT observation AS text, workaround AS note, 'quirk of ' || model AS fact FROM model_quirks
    WHERE node_id = ?1 AND observation IS NOT NULL
    UNION ALL SELECT note, NULL, 'prompting ' || kind FROM prompting_notes WHERE node_id = ?1 LIMIT 6`;
  return db.all<{ text: string; note: string | null; fact: string }>(sql, nodeId).map(({ text, note, fact }) => ({
    title: oneLine(text, 200),
    note: oneLine(note ?? "", 160),
    day: "",
    facts: [oneLine(fact, 80)],
  }));
}

export interface NodeFindings {
  decisions: Row[];
  lessons: NodeLesson[];
  failures: Failure[];
  signals: Row[];
  observations: Row[];
}

export function findingsOf(nodeId: string, context: NodeContext): NodeFindings {
  return {
    decisions: decisionRows("d.node_id = ?", nodeId, 10).map((row) => ({ ...row, day: "" })),
    lessons: lessonsOf(nodeId, context),
    failures: failuresOf(nodeId, context),
    signals: signalsOf(nodeId),
    observations: observationsOf(nodeId),
  };
}
