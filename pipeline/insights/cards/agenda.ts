import type { Db } from "../../db/connection.ts";
import { describeScope, type Proposal } from "../../model/card.ts";
import { plural } from "../../model/words.ts";
import { contradicts, overlap } from "./compare.ts";
import { anchorsOf, type KnownCard } from "./ledger.ts";
import { type Meaning, meaningOf } from "./meaning.ts";
import { sessionsWhereItWorks } from "./outdated.ts";
import { type CardRow, cardRows, shownScope } from "./rows.ts";
import { sightingsOf } from "./sightings.ts";
import { isSupported, type Sighting } from "./support.ts";

/** Something worth putting to a reviewer. `lessons` are its grounds: for a retirement, those that contradict the card. */
export interface Motion {
  action: Proposal["action"];
  row: CardRow;
  lessons: Sighting[];
  reason?: string;
}

function latestOf(...times: (string | null | undefined)[]): string {
  return new Date(Math.max(0, ...times.map((time) => (time ? Date.parse(time) : 0)))).toISOString();
}

/** When a person last spoke for the card as it stands. Accepting a proposal says no more than its lessons did. */
function lastWord(card: KnownCard): string {
  const deliberate = card.verdicts.length > 1 || card.status !== "accepted" || anchorsOf(card).length === 0;
  const answered = card.merged.filter(({ action }) => action !== "add").map(({ at }) => at);
  return latestOf(deliberate ? card.verdicts.at(-1)?.at : undefined, ...answered);
}

/** What the database gives grounds to propose. */
export class Agenda {
  readonly rows: ReadonlyMap<string, CardRow>;
  readonly #db: Db;
  readonly #known: readonly KnownCard[];
  readonly #leastSessions: number;
  readonly #rivals: Map<string, CardRow[]>;
  readonly #meanings = new Map<CardRow, Meaning>();

  constructor(db: Db, known: readonly KnownCard[], leastSessions: number) {
    this.#db = db;
    this.#known = known;
    this.#leastSessions = leastSessions;
    this.rows = new Map(cardRows(db).map((row) => [row.id, row]));
    const standing = [...this.rows.values()].filter((row) => this.#mayBeSupported(row) && row.status !== "rejected");
    this.#rivals = Map.groupBy(standing, (row) => describeScope(shownScope(row)));
  }

  #mayBeSupported({ from_person, sessions }: CardRow): boolean {
    return from_person === 1 || sessions >= this.#leastSessions;
  }

  #meaning(row: CardRow): Meaning {
    const meaning = this.#meanings.get(row) ?? meaningOf(row.text);
    this.#meanings.set(row, meaning);
    return meaning;
  }

  /** The card's lessons after a time, if they alone would carry a proposal. */
  #supportSince(row: CardRow, since: string): Sighting[] | undefined {
    const lessons = sightingsOf(this.#db, row.id).filter(({ at }) => latestOf(at) > since);
    return isSupported(lessons, this.#leastSessions) ? lessons : undefined;
  }

  #contradiction(row: CardRow, since: string): { text: string; lessons: Sighting[] } | undefined {
    for (const rival of this.#rivals.get(describeScope(shownScope(row))) ?? []) {
      const [own, other] = [this.#meaning(row), this.#meaning(rival)];
      if (overlap(own, other) === 0 || !contradicts(own, other)) continue;
      const lessons = this.#supportSince(rival, since);
      if (lessons) return { text: rival.text, lessons };
    }
    return undefined;
  }

  #change(card: KnownCard, row: CardRow): Motion | undefined {
    const since = latestOf(row.last_seen, lastWord(card));
    const against = this.#contradiction(row, since);
    if (card.status !== "accepted") {
      const lessons = card.status === "rejected" || against ? undefined : this.#supportSince(row, lastWord(card));
      return (
        lessons && { action: "restore", row, lessons, reason: `It has come up again since it was ${card.status}.` }
      );
    }
    if (against) return { action: "retire", row, lessons: against.lessons, reason: `Said later: ${against.text}` };
    const fix = row.from_person ? undefined : sightingsOf(this.#db, row.id).findLast(({ basis }) => basis === "fix");
    const sessions = fix ? sessionsWhereItWorks(this.#db, fix, since) : 0;
    if (sessions < this.#leastSessions) return undefined;
    const reason = `The command that failed has since worked in ${plural(sessions, "session")}.`;
    return { action: "resolve", row, lessons: [], reason };
  }

  /** The cards whose status later sessions call into question. */
  changes(): Motion[] {
    return this.#known.flatMap((card) => {
      const row = this.rows.get(card.id);
      const isRecorded = card.verdicts.at(-1)?.status === card.status;
      return (row && card.card && isRecorded && this.#change(card, row)) || [];
    });
  }

  /** The motion to add this card, if it has the support and no later session says the opposite. */
  addition(row: CardRow): Motion | undefined {
    const isOpen = (row.status === "candidate" || row.status === "proposed") && row.file === null;
    const lessons = isOpen && this.#mayBeSupported(row) ? this.#supportSince(row, "") : undefined;
    return lessons && !this.#contradiction(row, latestOf(row.last_seen)) ? { action: "add", row, lessons } : undefined;
  }
}
