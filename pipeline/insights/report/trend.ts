import { hitsIn, isClearlyLower, type Trial } from "../effect/statistics.ts";
import type { Trend } from "./types.ts";

/** A silence counts when chance would give one as long less often than this. */
const UNLIKELY = 0.01;

/** The sessions from a pattern's first occurrence to its last, and the number since. */
export function lifeOf(trials: readonly Trial[]): { active: Trial[]; since: number } {
  const end = trials.findLastIndex(({ hit }) => hit) + 1;
  return {
    active: trials.slice(
      Math.max(
        0,
        trials.findIndex(({ hit }) => hit),
      ),
      end,
    ),
    since: trials.length - end,
  };
}

/**
 * Whether a pattern has stopped. Were its rate steady, its occurrences after the first would fall anywhere among the
 * sessions since then; this is the chance that all of them come as early as they did.
 */
export function hasStopped(trials: readonly Trial[]): boolean {
  const { active, since } = lifeOf(trials);
  const hits = hitsIn(active);
  let chance = 1;
  for (let hit = 1; hit < hits; hit++) chance *= (active.length - hit) / (active.length + since - hit);
  return hits >= 3 && chance < UNLIKELY;
}

/** `earlier` is all that came before the period, and `baseline` its last days. */
export function trendOf(
  occurrences: number,
  during: readonly Trial[],
  baseline: readonly Trial[],
  earlier: readonly Trial[],
): Trend {
  if (hitsIn(earlier) === 0) return occurrences > 1 ? "new" : "once";
  if (hasStopped(earlier)) return "back";
  return isClearlyLower(baseline, during) ? "growing" : "seen";
}
