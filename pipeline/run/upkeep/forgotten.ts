import type { ActivityLog } from "../../model/activity.ts";
import type { Place } from "../../model/project.ts";
import type { Session } from "../../model/session.ts";
import { segmentSession } from "../../segment/segment.ts";
import type { Forgotten } from "../../store/tombstones.ts";

export function keysOf({ events, responses }: ActivityLog): string[] {
  return [...events.map(({ key }) => key), ...responses.map(({ response }) => response)];
}

/** How much of a session file the tombstones cover, its copies of other sessions included. */
export function forgottenIn(
  placed: readonly { session: Session; place: Place }[],
  { isForgotten, forgottenKeys }: Forgotten,
): "all" | "some" | "none" {
  const parts = placed.flatMap(({ session, place }) =>
    segmentSession(session).flatMap(({ id, log }) =>
      isForgotten({ ...place, id, session: session.id }) ? [true] : keysOf(log).map((key) => forgottenKeys.has(key)),
    ),
  );
  if (!parts.includes(true)) return "none";
  return parts.includes(false) ? "some" : "all";
}
