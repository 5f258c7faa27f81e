import { oneLine, whole } from "../view/format.ts";
import type { Row } from "../view/rows.ts";
import { type Card, VERDICTS } from "./cards.ts";
import { date } from "./dates.ts";
import { db } from "./db.ts";
import { findLessons, lessonRow } from "./lessons.ts";
import { nodesById } from "./nodes.ts";
import type { Share } from "./overview.ts";
import { allPatterns, patternRow } from "./patterns.ts";

interface EffectRow {
  opportunity: string | null;
  before_count: number;
  before_opportunities: number;
  after_count: number;
  after_opportunities: number;
  difference_low: number | null;
  difference_high: number | null;
  verdict: string;
  sentence: string | null;
}

export interface Effect {
  verdict: string;
  label: string;
  sentence: string | null;
  rates: Share[];
  interval?: string | undefined;
}

export interface CardPage {
  effect?: Effect | undefined;
  history: { date: string; event: string; note: string }[];
  evidence: Row[];
  pattern: Row[];
}

function points(difference: number): string {
  return `${difference < 0 ? "−" : "+"}${Math.abs(difference * 100).toFixed(1)}`;
}

function effectOf(row: EffectRow): Effect {
  const { verdict, sentence, difference_low: low, difference_high: high } = row;
  const unit = row.opportunity ?? "opportunities";
  const sides = [
    { label: "Before", count: row.before_count, of: row.before_opportunities },
    { label: "After", count: row.after_count, of: row.after_opportunities },
  ].map((side) => ({ ...side, rate: side.count / (side.of || 1) }));
  const highest = Math.max(...sides.map(({ rate }) => rate)) || 1;
  return {
    verdict,
    label: VERDICTS.get(verdict) ?? verdict,
    sentence,
    rates: sides.map(({ label, count, of, rate }) => ({
      label,
      figure: `${whole(count)} of ${whole(of)} ${unit}`,
      parts: [{ name: "count", share: rate / highest }],
    })),
    interval:
      low === null || high === null
        ? undefined
        : `Change per 100 ${unit}: ${points(low)} to ${points(high)} (95% interval).`,
  };
}

export function cardPage({ id, pattern_id }: Card): CardPage {
  const effect = db.get<EffectRow>("SELECT * FROM card_effects WHERE card_id = ?", id);
  const pattern = allPatterns().get(pattern_id ?? "");
  const history = db.all<{ at: string; event: string; note: string | null }>(
    "SELECT at, event, note FROM card_history WHERE card_id = ? ORDER BY at DESC, rowid DESC LIMIT 30",
    id,
  );
  const lessons = findLessons("l.id IN (SELECT lesson_id FROM card_lessons WHERE card_id = ?)", 15, id);
  return {
    effect: effect && effectOf(effect),
    history: history.map(({ at, event, note }) => ({ date: date(at), event, note: oneLine(note ?? "", 200) })),
    evidence: lessons.map((lesson) => ({ ...lessonRow(lesson), title: nodesById().get(lesson.node_id)?.title ?? "" })),
    pattern: pattern ? [patternRow(pattern)] : [],
  };
}
