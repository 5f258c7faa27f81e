import type { ActivityEvent } from "../../model/activity.ts";
import { isCall } from "../../model/events.ts";
import type { Analysis } from "../../model/findings.ts";
import { type Clip, eventText, ROUTINE_CHARS } from "./event-text.ts";

export interface NumberedEvent {
  seq: number;
  event: ActivityEvent;
}

type Rank = "asked" | "pivotal" | "said" | "routine";

/**
 * How room is handed out: each pass shows the events of one rank at one length, within a share of the room that is
 * left. So a session of thousands of calls still shows its prompts, and one of long prompts still shows its failures.
 */
const PASSES: readonly { rank: Rank; chars: number; share: number }[] = [
  { rank: "asked", chars: 400, share: 0.5 },
  { rank: "pivotal", chars: 500, share: 0.6 },
  { rank: "asked", chars: 3000, share: 0.4 },
  { rank: "said", chars: 250, share: 0.4 },
  { rank: "pivotal", chars: 1800, share: 0.4 },
  { rank: "routine", chars: ROUTINE_CHARS, share: 0.8 },
  { rank: "said", chars: 1500, share: 0.6 },
  { rank: "asked", chars: 12_000, share: 0.6 },
  { rank: "routine", chars: 700, share: 1 },
];

function gapLine(events: number): string {
  return events > 0 ? `(${events} left out)\n` : "";
}

const GAP_CHARS = gapLine(9_999_999).length;

/** Failures and what resolved them, signals, what a correction answered, and how the work ended. */
function pivotalSeqs(
  events: readonly NumberedEvent[],
  { errors, signals, intents }: Analysis,
): Set<number | undefined> {
  return new Set([
    ...errors.flatMap(({ seq, resolved_by }) => [seq, resolved_by?.seq]),
    ...signals.flatMap((signal) => signal.events.map(({ seq }) => seq)),
    ...intents.flatMap(({ seq, intent }) => (intent === "correction" ? [seq - 1, seq + 1] : [])),
    ...events.slice(-3).map(({ seq }) => seq),
  ]);
}

function rankOf({ seq, event }: NumberedEvent, pivotal: ReadonlySet<number | undefined>): Rank {
  if (event.event_type === "user_message" && event.source !== "system") return "asked";
  if (pivotal.has(seq) || (isCall(event) && event.stopped)) return "pivotal";
  return event.event_type === "assistant_message" || event.event_type === "context_pruned" ? "said" : "routine";
}

/** When not all fit, it is the middle of the work that goes. */
function* endsFirst<Item>(items: readonly Item[]): Generator<Item> {
  for (let taken = 0; taken < items.length; taken++) {
    yield items[taken % 2 === 0 ? taken / 2 : items.length - (taken + 1) / 2] as Item;
  }
}

/** The events in order, in at most `room` characters. */
export function timeline(events: readonly NumberedEvent[], rules: Analysis, room: number, clip: Clip): string {
  const pivotal = pivotalSeqs(events, rules);
  const ranked = Map.groupBy(events, (numbered) => rankOf(numbered, pivotal));
  const shown = new Map<number, string>();
  let left = room - GAP_CHARS;
  for (const { rank, chars, share } of PASSES) {
    const floor = left * (1 - share);
    for (const { seq, event } of endsFirst(ranked.get(rank) ?? [])) {
      const text = eventText(event, seq, chars, clip);
      const more = text.length - (shown.get(seq)?.length ?? -GAP_CHARS);
      if (left - more < floor) break;
      shown.set(seq, text);
      left -= more;
    }
  }

  let [result, skipped] = ["", 0];
  for (const { seq } of events) {
    const text = shown.get(seq);
    if (text) result += gapLine(skipped) + text;
    skipped = text ? 0 : skipped + 1;
  }
  return result + gapLine(skipped);
}
