import type { ActivityLog } from "../../model/activity.ts";

function isRedacted(log: ActivityLog): boolean {
  return JSON.stringify(log.events).includes("[redacted:");
}

/** Names each entry by where and when it stands in its file. */
function withPlaces<Entry extends { line: number; timestamp: string }>(
  entries: readonly Entry[],
  kind: string,
): [string, Entry][] {
  const groups = Map.groupBy(entries, ({ line, timestamp }) => `${kind} ${line} ${timestamp}`);
  return [...groups].flatMap(([place, group]) =>
    group.map((entry, index): [string, Entry] => [`${place} ${index}`, entry]),
  );
}

/**
 * Some keys are made from redacted text, so one file gives other keys once the rules of redaction change. This gives a
 * function that puts the keys of `reference` into a log of the same thread, so that the two can be compared.
 */
export function keyedAs(reference: readonly ActivityLog[]): (log: ActivityLog) => ActivityLog {
  const redacted = reference.some(isRedacted);
  let keys: Map<string, string> | undefined;
  return (log) => {
    if (!redacted && !isRedacted(log)) return log;
    keys ??= new Map(
      reference.flatMap(({ events, responses }) => [
        ...withPlaces(events, "event").map(([place, { key }]) => [place, key] as const),
        ...withPlaces(responses, "response").map(([place, { response }]) => [place, response] as const),
      ]),
    );
    const known = keys;
    return {
      events: withPlaces(log.events, "event").map(([place, event]) => ({
        ...event,
        key: known.get(place) ?? event.key,
      })),
      responses: withPlaces(log.responses, "response").map(([place, entry]) => ({
        ...entry,
        response: known.get(place) ?? entry.response,
      })),
    };
  };
}
