import { cardText } from "../../insights/cards/draft.ts";
import { acceptedAt, historyOf } from "../../insights/cards/history.ts";
import { anchorsOf, type KnownCard } from "../../insights/cards/ledger.ts";
import { mergeLessons } from "../../insights/cards/merge.ts";
import { type ScopeNames, scopeNames } from "../../insights/cards/scopes.ts";
import { allSightings } from "../../insights/cards/sightings.ts";
import {
  bestFirst,
  countSessions,
  isFromPerson,
  PERSON_WEIGHT,
  patternOf,
  type Sighting,
  scoreOf,
} from "../../insights/cards/support.ts";
import { readLedger } from "../../store/cards.ts";
import type { Db } from "../connection.ts";
import { ownerOfEvent } from "../load/events.ts";
import type { Derivation } from "./step.ts";

/** A record's sentence is shown no longer once an event behind it is forgotten. It still keeps a verdict in force. */
function isForgotten(db: Db, card: KnownCard): boolean {
  return card.file === undefined && anchorsOf(card).some(({ key }) => ownerOfEvent(db, key) === undefined);
}

function insertCard(db: Db, id: string, known: KnownCard | undefined, lessons: Sighting[], names: ScopeNames): void {
  const [best] = bestFirst(lessons);
  const stated = known && !isForgotten(db, known) ? known : undefined;
  const seen = stated?.scope ?? (best && names.seen(best.scope));
  if (!seen || (!best && known?.status === "proposed" && known.file === undefined)) return;
  const byHand = known !== undefined && anchorsOf(known).length === 0;
  db.insert("cards", {
    id,
    status: known?.status ?? "candidate",
    scope: seen.kind,
    subject: names.resolve(seen).subject,
    text: stated?.text ?? cardText(best?.text ?? ""),
    details: (known?.card?.details ?? cardText(best?.details ?? "")) || undefined,
    file: known?.file,
    from_person: byHand || lessons.some(isFromPerson),
    sessions: countSessions(lessons),
    occurrences: lessons.length,
    score: scoreOf(lessons) + (byHand ? PERSON_WEIGHT : 0),
    pattern_id: patternOf(lessons),
    first_seen: lessons[0]?.at,
    last_seen: lessons.at(-1)?.at,
    accepted_at: known && acceptedAt(known),
    subject_seen: seen.subject,
  });
  for (const lesson of lessons) db.run("INSERT INTO card_lessons VALUES (?, ?)", id, lesson.id);
  for (const event of known ? historyOf(known) : []) db.insert("card_history", { card_id: id, ...event });
}

export function deriveCards({ db, brain, live, projectOf, problems }: Derivation): void {
  const ledger = readLedger(brain.dir);
  problems.push(...ledger.problems);
  const names = scopeNames(live, Object.keys(brain.config.projects.aliases), projectOf);
  const merged = mergeLessons(allSightings(db), ledger.cards, names);
  const known = new Map(ledger.cards.map((card) => [card.id, card]));
  db.exec("DELETE FROM cards; DELETE FROM card_lessons; DELETE FROM card_history");
  for (const id of new Set([...known.keys(), ...merged.keys()])) {
    insertCard(db, id, known.get(id), merged.get(id) ?? [], names);
  }
}
