import type { ActivityEvent, CallEvent, EventOf, ModelResponse } from "./activity.ts";

export function isCall(event: ActivityEvent): event is CallEvent {
  return "call_id" in event;
}

/** Whether a person typed this message. */
export function isTyped(event: ActivityEvent): event is EventOf<"user_message"> & { source: "user" } {
  return event.event_type === "user_message" && event.source === "user";
}

/** Whether a person or the agent did something, as against notices, injected context and compaction. */
export function isWork(event: ActivityEvent): boolean {
  return event.source !== "system" && event.event_type !== "context_pruned";
}

export function tokensOf(response: ModelResponse): number {
  return response.input + response.output + response.cache_read + response.cache_write;
}
