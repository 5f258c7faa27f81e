import { plural } from "../../model/words.ts";
import type { EffectVerdict, Judgement, Tally } from "./judge.ts";
import { LEAST_TRIALS } from "./statistics.ts";

const OPENING: Record<EffectVerdict, string> = {
  too_early: "Too early to tell",
  fewer: "Less frequent since acceptance",
  more: "More frequent since acceptance",
  no_clear_change: "No clear change",
};

function share({ count, opportunities }: Tally): string {
  return `${count} of ${opportunities}`;
}

function points(difference: number): string {
  const rounded = Math.round(difference * 100);
  return rounded > 0 ? `+${rounded}` : rounded < 0 ? `−${-rounded}` : "0";
}

/** The verdict with its figures. `opportunity` names what the denominators count. */
export function figuresOf({ before, after, interval, verdict }: Judgement, opportunity: string): string {
  const range = interval ? ` (change: ${points(interval[0])} to ${points(interval[1])} points, 95% interval)` : "";
  return `${OPENING[verdict]}: ${share(before)} ${opportunity} before, ${share(after)} after${range}.`;
}

/** The figures, and what a reader must know to weigh them. */
export function sentenceOf(judgement: Judgement, opportunity: string): string {
  const { before, after, runUp, verdict } = judgement;
  if (before.opportunities === 0) {
    const since = after.opportunities === 0 ? "none has come since" : `since then, in ${share(after)}`;
    const earlier = `it came up in ${share(runUp)} ${opportunity} that led up to the card`;
    return `${OPENING[verdict]}: ${earlier}; ${since}. There are no earlier ones to compare with.`;
  }
  const ledUp = `${plural(runUp.opportunities, "session")} that led up to the card, where it came up in ${runUp.count}`;
  return [
    figuresOf(judgement, opportunity),
    runUp.opportunities > 0 && `This leaves out the ${ledUp}.`,
    before.opportunities < LEAST_TRIALS && "Too few sessions came before that to compare with.",
    (verdict === "fewer" || verdict === "more") && "Other things may have changed at the same time.",
  ]
    .filter(Boolean)
    .join(" ");
}
