import type { ActivityEvent, ActivityLog } from "../model/activity.ts";
import type { Boundary } from "../model/session.ts";

const PAUSE_MS = 10 * 60_000;

/** Past this many events a node holds several tasks, and no longer fits one summary or one model call. */
const LONG_STRETCH = 400;

/** Text typed while the agent works, an answer or a refusal continues the work and so starts no node. */
function isNewPrompt(event: ActivityEvent): boolean {
  return event.event_type === "user_message" && ["prompt", "command", "brief"].includes(event.payload.form);
}

/** The boundaries that no file marks. `activeAt` is when a person or the agent last did something. */
export function boundaryBefore(event: ActivityEvent, soFar: ActivityLog, activeAt: string): Boundary | undefined {
  if (!isNewPrompt(event)) return undefined;
  if (Date.parse(event.timestamp) - Date.parse(activeAt) >= PAUSE_MS) return "resume";
  return soFar.events.length >= LONG_STRETCH ? "continuation" : undefined;
}
