import { describeScope, type Scope } from "../../model/card.ts";
import { stableId } from "../../model/ids.ts";
import { samePassage } from "./anchors.ts";
import { contradicts, overlap } from "./compare.ts";
import { anchorsOf, identities, type KnownCard } from "./ledger.ts";
import { type Meaning, meaningOf } from "./meaning.ts";
import { MeaningIndex } from "./meaning-index.ts";
import type { ScopeNames } from "./scopes.ts";
import type { Sighting } from "./support.ts";

/** Of two cards that say the same, the lessons go to the one that people have said more about. */
const PRECEDENCE = ["accepted", "retired", "resolved", "rejected", "proposed"];

type Read = (text: string) => Meaning;

function wordingsOf(card: KnownCard): { scope: Scope; text: string }[] {
  return [card, ...identities(card)];
}

/** The lessons that cite what a known card cited, however they are worded now and whatever their level. */
function tiedByEvidence(sightings: readonly Sighting[], known: KnownCard[], read: Read): Map<Sighting, string> {
  const anchored = new Set(known.flatMap(anchorsOf).map(({ key }) => key));
  const citations = sightings.flatMap((sighting) =>
    sighting.evidence.flatMap(({ key, quote }) =>
      key !== null && anchored.has(key) ? [{ key, quote, sighting }] : [],
    ),
  );
  const byKey = Map.groupBy(citations, ({ key }) => key);
  const ties = new Map<Sighting, { card: string; fit: number }>();
  for (const card of known) {
    const wordings = wordingsOf(card).map(({ text }) => read(text));
    for (const anchor of anchorsOf(card)) {
      const fits = (byKey.get(anchor.key) ?? [])
        .filter(({ quote }) => samePassage(anchor, quote))
        .filter(({ sighting }) => !wordings.every((wording) => contradicts(wording, read(sighting.text))))
        .map(({ sighting }) => ({ sighting, fit: Math.max(...wordings.map((w) => overlap(w, read(sighting.text)))) }));
      // Several lessons may quote one passage. The card was about one of them.
      const [best] = fits.sort((a, b) => b.fit - a.fit);
      if (best && best.fit > (ties.get(best.sighting)?.fit ?? -1))
        ties.set(best.sighting, { card: card.id, fit: best.fit });
    }
  }
  return new Map([...ties].map(([sighting, { card }]) => [sighting, card]));
}

/**
 * Gives each card's id its lessons, oldest first, as `sightings` must be. A lesson joins a known card by its evidence
 * or its wording, or else the earliest lesson of its scope that says the same. No order of arrival plays a part.
 */
export function mergeLessons(
  sightings: readonly Sighting[],
  cards: readonly KnownCard[],
  names: ScopeNames,
): Map<string, Sighting[]> {
  const meanings = new Map<string, Meaning>();
  const read: Read = (text) => meanings.get(text) ?? (meanings.set(text, meaningOf(text)).get(text) as Meaning);
  const known = cards.toSorted((a, b) => PRECEDENCE.indexOf(a.status) - PRECEDENCE.indexOf(b.status));
  for (const { text } of [...sightings, ...known.flatMap(wordingsOf)]) read(text);
  const frequency = new Map<string, number>();
  for (const { terms } of meanings.values()) {
    for (const term of terms.keys()) frequency.set(term, (frequency.get(term) ?? 0) + 1);
  }

  const indexes = new Map<string, MeaningIndex<string>>();
  const indexOf = (group: "known" | "new", scope: Scope): MeaningIndex<string> => {
    const name = `${group} ${describeScope(scope).toLowerCase()}`;
    const index = indexes.get(name) ?? new MeaningIndex<string>(frequency);
    indexes.set(name, index);
    return index;
  };
  for (const card of known) {
    for (const { scope, text } of wordingsOf(card)) indexOf("known", names.resolve(scope)).add(read(text), card.id);
  }
  const ties = tiedByEvidence(sightings, known, read);
  for (const [{ scope, text }, card] of ties) indexOf("known", scope).add(read(text), card);

  const everywhere = indexOf("known", { kind: "everywhere" });
  const place = ({ scope, text }: Sighting): string => {
    const meaning = read(text);
    const fresh = indexOf("new", scope);
    const found = indexOf("known", scope).closest(meaning) ?? everywhere.closest(meaning) ?? fresh.closest(meaning);
    if (found !== undefined) return found;
    const id = stableId("card", describeScope(names.seen(scope)), meaning.signature).slice(0, 12);
    fresh.add(meaning, id);
    return id;
  };
  const placed = new Map<string, string>();
  return Map.groupBy(sightings, (sighting) => {
    const wording = `${describeScope(sighting.scope)}\0${sighting.text}`;
    if (!placed.has(wording)) placed.set(wording, place(sighting));
    return ties.get(sighting) ?? placed.get(wording) ?? "";
  });
}
