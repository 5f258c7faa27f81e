import { oneLine } from "../view/format.ts";
import type { OccurrenceList } from "../view/occurrences.ts";
import type { Row } from "../view/rows.ts";
import { cardRow, cardsOfPattern } from "./cards.ts";
import { moment } from "./dates.ts";
import { db } from "./db.ts";
import { FACETS, happening, type Occurrence, occurrenceHref, type Pattern } from "./patterns.ts";
import { wholeSpan, workOf } from "./work.ts";

/** Older occurrences of a failure are listed without their command and message. */
const QUOTED = 100;
const LESSONS_LISTED = 3;

interface Stored {
  context: string | null;
  message: string | null;
  resolved_seq: number | null;
}

function stepsOf({ signal_id, fix }: Occurrence, error: Stored | undefined): [string, string][] {
  const steps = error
    ? { Tried: error.context, Got: error.message, Then: fix }
    : { Seen: db.column<string | null>("SELECT detail FROM signals WHERE id = ?", signal_id)[0] };
  return Object.entries(steps).flatMap(([label, text]): [string, string][] =>
    text ? [[label, oneLine(text, 260)]] : [],
  );
}

function occurrenceList({ occurrences }: Pattern): OccurrenceList {
  const sql = "SELECT context, message, resolved_seq FROM tool_errors WHERE id = ?";
  // Sessions are numbered within the list, or each new one would change every list.
  const sessions = new Map(occurrences.map(({ node_id }, at) => [workOf(node_id).href, at]));
  const items = occurrences.map((occurrence, at) => {
    const error = db.get<Stored>(sql, occurrence.error_id);
    const work = workOf(occurrence.node_id);
    return {
      ...happening(occurrence),
      session: sessions.get(work.href) ?? at,
      title: work.title,
      href: occurrenceHref(occurrence),
      when: moment(occurrence.timestamp),
      resolved: error && error.resolved_seq !== null,
      steps: at < QUOTED ? stepsOf(occurrence, error) : [],
    };
  });
  return { noun: "occurrence", facets: FACETS, items, span: wholeSpan() };
}

export interface FailurePage {
  pattern: Omit<Pattern, "at" | "hasPage" | "occurrences">;
  lessons: Row[];
  list: OccurrenceList;
}

/** All that a failure's page shows. */
export function failurePage(whole: Pattern): FailurePage {
  const { id, title, kind, cause, fix, explained_by, advice, actionable } = whole;
  const lessons = cardsOfPattern(id)
    .slice(0, LESSONS_LISTED)
    .map((card) => ({ ...cardRow(card), note: undefined, figure: undefined, day: "" }));
  return {
    pattern: { id, title, kind, cause, fix, explained_by, advice, actionable },
    lessons,
    list: occurrenceList(whole),
  };
}
