import { compareText } from "../../model/words.ts";
import { BEHAVIOURS } from "../patterns/behaviours.ts";
import type { Spending } from "../patterns/spending.ts";
import type { ReportedPattern } from "./types.ts";

/** The kinds of failure that an agent's own tools reject on the spot. */
const SLIPS = new Set(["edit_mismatch", "stale_read", "path_not_found", "bad_arguments", "too_large"]);
/** A retry is a look and a second try, within a minute. */
const RETRY = { calls: 3, seconds: 60, resolved: 0.75 };

export function isRoutine({ kind, trend, occurrences, resolved, spent, lesson }: ReportedPattern): boolean {
  if (!SLIPS.has(kind) || trend === "growing" || trend === "back" || lesson) return false;
  const isQuick = spent.calls <= RETRY.calls * occurrences && spent.seconds <= RETRY.seconds * occurrences;
  // A path that was only a guess needs no second try.
  return isQuick && (kind === "path_not_found" || resolved >= RETRY.resolved * occurrences);
}

/** Time, tokens and money weigh the same: a pattern ranks by the sum of its shares of the three totals. */
export function costliestFirst(patterns: readonly ReportedPattern[], total: Spending): ReportedPattern[] {
  const weight = ({ spent }: ReportedPattern): number => {
    const tokens = spent.tokens / (total.tokens || 1);
    // Unpriced tokens are not free, so they are taken to cost what the priced ones did.
    const priced = 1 - total.unpricedTokens / (total.tokens || 1);
    const money = total.cost ? ((spent.cost ?? 0) / total.cost) * priced + spent.unpricedTokens / total.tokens : tokens;
    return spent.seconds / (total.seconds || 1) + tokens + money;
  };
  return patterns.toSorted((a, b) => weight(b) - weight(a) || b.occurrences - a.occurrences || compareText(a.id, b.id));
}

export function gravestFirst(behaviours: readonly ReportedPattern[]): ReportedPattern[] {
  const order = [...BEHAVIOURS.keys()];
  return behaviours.toSorted((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
}

/** The distinct values, the most frequent first. */
export function byFrequency(values: readonly (string | null)[]): string[] {
  const groups = Map.groupBy(
    values.filter((value) => value !== null),
    (value) => value,
  );
  return [...groups].sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || compareText(a, b)).map(([value]) => value);
}
