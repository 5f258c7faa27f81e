import { type Fields, isFields } from "../input/json.ts";

function names(list: string): ReadonlySet<unknown> {
  return new Set(list.split(/\s+/));
}

export const CALLS = names("function_call custom_tool_call local_shell_call");
export const OUTPUTS = names("function_call_output custom_tool_call_output local_shell_call_output");

/** Known types that hold nothing to keep, or that repeat another line. */
export const SILENT_LINES = names("world_state inter_agent_communication_metadata");
export const SILENT_ITEMS = names(
  "reasoning ghost_snapshot additional_tools tool_search_call tool_search_output compaction compaction_summary",
);
export const SILENT_EVENTS = names(
  `agent_message agent_reasoning agent_reasoning_raw_content context_compacted item_started web_search_end
   view_image_tool_call entered_review_mode exited_review_mode undo_completed thread_name_updated
   collab_agent_spawn_end collab_agent_interaction_end collab_waiting_end collab_close_end`,
);

const ENVELOPES = names("session_meta response_item event_msg turn_context compacted token_usage_record");

export function isBareHeader(record: Fields): boolean {
  return !("type" in record) && "id" in record && "timestamp" in record && "instructions" in record;
}

export function recognises(record: Fields): boolean {
  if (isFields(record.payload)) return ENVELOPES.has(record.type);
  return isBareHeader(record) || record.record_type === "state";
}
