import { differenceInterval, hitsIn, isClearlyLower, type Trial } from "./statistics.ts";

export type EffectVerdict = "too_early" | "fewer" | "more" | "no_clear_change";

export interface Tally {
  count: number;
  opportunities: number;
}

export interface Judgement {
  before: Tally;
  after: Tally;
  /** The sessions just before acceptance that the baseline leaves out. */
  runUp: Tally;
  /** 95%, of the rate after minus the rate before. Null while a side is empty. */
  interval: [low: number, high: number] | null;
  verdict: EffectVerdict;
}

/** Sessions further from the acceptance say more about what else has changed than about the card. */
const MOST_TRIALS = 500;
/** A card is proposed once it has come up in two sessions. */
const RUN_UP_HITS = 2;
/** With this much to go on, the lack of a verdict is itself news. */
const ENOUGH = { trials: 30, hits: 10 };

export function tally(trials: readonly Trial[]): Tally {
  return { count: hitsIn(trials), opportunities: trials.length };
}

/** A card is accepted because its failure has just come up, so the last sessions before it overstate the usual rate. */
function runUpStart(trials: readonly Trial[]): number {
  const hits = trials.flatMap(({ hit }, at) => (hit ? at : []));
  return hits.at(-RUN_UP_HITS) ?? hits[0] ?? trials.length;
}

function verdictOn(baseline: readonly Trial[], earlier: readonly Trial[], after: readonly Trial[]): EffectVerdict {
  if (isClearlyLower(after, baseline)) return "fewer";
  // A failure that began lately, and merely goes on, is not more frequent for the card.
  const sinceOnset = earlier.slice(
    Math.max(
      0,
      earlier.findIndex(({ hit }) => hit),
    ),
  );
  if (isClearlyLower(baseline, after) && isClearlyLower(sinceOnset, after)) return "more";
  const isEnough = Math.min(baseline.length, after.length) >= ENOUGH.trials;
  return isEnough && hitsIn(baseline) + hitsIn(after) >= ENOUGH.hits ? "no_clear_change" : "too_early";
}

/** Compares the sessions before a card's acceptance with those after it. Both are oldest first. */
export function judge(earlier: readonly Trial[], later: readonly Trial[]): Judgement {
  const [recent, after] = [earlier.slice(-MOST_TRIALS), later.slice(0, MOST_TRIALS)];
  const baseline = recent.slice(0, runUpStart(recent));
  return {
    before: tally(baseline),
    after: tally(after),
    runUp: tally(recent.slice(baseline.length)),
    interval: baseline.length > 0 && after.length > 0 ? differenceInterval(baseline, after) : null,
    verdict: verdictOn(baseline, recent, after),
  };
}
