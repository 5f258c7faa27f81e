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
  sentence: string;
  rates: Share[];
}

export interface CardPage {
  effect?: Effect | undefined;
  history: { date: string; event: string; note: string }[];
  evidence: Row[];
  pattern: Row[];
}

/** For a site that holds no sentences. */
function intervalOf({ difference_low: low, difference_high: high }: EffectRow): string {
  const points = (change: number): string => `${change < 0 ? "−" : "+"}${Math.abs(Math.round(change * 100))}`;
  return low === null || high === null ? "" : `Change: ${points(low)} to ${points(high)} points (95% interval).`;
}

function effectOf(row: EffectRow): Effect {
  const { verdict, sentence } = row;
  const unit = row.opportunity ?? "sessions";
  const sides = [
    { label: "Before", count: row.before_count, of: row.before_opportunities },
    { label: "After", count: row.after_count, of: row.after_opportunities },
  ].map((side) => ({ ...side, rate: side.count / (side.of || 1) }));
  return {
    sentence: sentence ?? `So far: ${VERDICTS.get(verdict) ?? verdict}. ${intervalOf(row)}`,
    rates: sides.map(({ label, count, of, rate }) => ({
      label,
      figure: `${whole(count)} of ${whole(of)} ${unit}`,
      parts: [{ name: "count", share: rate }],
    })),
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
