import { type ActivityEvent, isCall } from "../../core/activity.ts";
import type { BrainNode } from "../../core/node.ts";
import { formerBehaviourId, formerFailureId } from "../../former-ids/failure.ts";
import type { Db } from "../connection.ts";

/** The reader of release 0.1.0. */
const FIRST_READER = 1;

/** `events` are those of the node's current version. */
export function loadFormerFindings(db: Db, version: BrainNode, events: readonly ActivityEvent[]): void {
  if ((version.source.reader_version ?? 0) > FIRST_READER) return;
  const node_id = version.id;
  const shellCalls = new Set(
    events.flatMap((event) => (isCall(event) && event.payload.action === "shell" ? event.call_id : [])),
  );
  for (const { error_type, message, context, call_id = "", line } of version.model_observations.tool_use_errors) {
    const pattern_id = formerFailureId(error_type, message ?? context, shellCalls.has(call_id) ? context : "");
    db.insert("former_findings", { node_id, line, pattern_id });
  }
  for (const { type, variety, events } of version.signals) {
    const pattern_id = formerBehaviourId(type, variety);
    if (pattern_id) db.insert("former_findings", { node_id, line: events.at(-1)?.line, pattern_id });
  }
  for (const { level, subject, summary, evidence } of Object.values(version.lessons).flat()) {
    db.insert("former_findings", { node_id, line: evidence[0]?.line, level, subject: subject?.trim(), summary });
  }
}
