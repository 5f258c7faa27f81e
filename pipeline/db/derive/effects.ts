import { type AcceptedCard, effectMeter } from "../../insights/effect/measure.ts";
import { sentenceOf } from "../../insights/effect/sentence.ts";
import type { Derivation } from "./step.ts";

const ACCEPTED = `SELECT id, scope, subject, accepted_at AS acceptedAt FROM cards
  WHERE status = 'accepted' AND accepted_at IS NOT NULL`;

export function deriveEffects({ db }: Derivation): void {
  db.exec("DELETE FROM card_effects");
  const effectOf = effectMeter(db);
  for (const card of db.all<AcceptedCard>(ACCEPTED)) {
    const effect = effectOf(card);
    if (!effect) continue;
    const { measure, opportunity, before, after, runUp, interval, verdict } = effect;
    const [low, high] = interval?.map((end) => Number(end.toFixed(4))) ?? [];
    db.insert("card_effects", {
      card_id: card.id,
      measure,
      opportunity,
      before_count: before.count,
      before_opportunities: before.opportunities,
      after_count: after.count,
      after_opportunities: after.opportunities,
      difference_low: low,
      difference_high: high,
      verdict,
      sentence: sentenceOf(effect, opportunity),
      run_up_count: runUp.count,
      run_up_opportunities: runUp.opportunities,
    });
  }
}
