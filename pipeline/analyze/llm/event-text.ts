import type { ActivityEvent, CallEvent } from "../../model/activity.ts";
import { isCall, isTyped } from "../../model/events.ts";
import { oneLine } from "../../model/words.ts";
import type { Room } from "../../sources/redact/cut.ts";

/** Cuts a text to size, keeping both ends. */
export type Clip = (text: string, room: Room) => string;

const NAME_CHARS = 60;

/** In this little room, a call that went well is shown without its output. */
export const ROUTINE_CHARS = 160;

/** Only pi-brain's own lines start at the margin, so no text of a session can pass for another event. */
export function indented(text: string): string {
  const lines = text.split(/[\n\v\f\r\x85\u2028\u2029]/).filter((line) => line.trim() !== "");
  return lines.map((line) => `  ${line.trimEnd()}\n`).join("");
}

/** A session names its own tools and models, and the name stands in one of our lines. */
export function bareName(name: string): string {
  return oneLine(name, NAME_CHARS).replace(/[^\p{L}\p{N}_.:/@-]/gu, "_");
}

function block(text: string, chars: number, clip: Clip, headShare = 0.7): string {
  const head = Math.round(chars * headShare);
  return indented(clip(text, { head, tail: chars - head }));
}

/** Strings stay as they are stored, not as JSON would escape them, so that a quote of them can be verified. */
function argumentLines(value: unknown, name = ""): string[] {
  if (typeof value !== "object" || value === null) return [`${name}: ${value}`];
  return Object.entries(value).flatMap(([key, item]) => argumentLines(item, Array.isArray(value) ? name : key));
}

function callText(event: CallEvent, seq: number, chars: number, clip: Clip): string {
  const { toolName, command, paths = [], plan = [], result = "", exitCode } = event.payload;
  const steps = plan.map(({ step, status }) => `${status}: ${step}`);
  const asked = [command ?? "", ...paths, ...steps, ...argumentLines(event.payload.arguments)].join("\n");
  const ending = event.stopped ?? { pending: "no result", completed: "ok", failed: "error" }[event.status];
  const who = event.source === "user" ? "the person ran" : "call";
  const heading = `[${seq}] ${who} ${bareName(toolName)} (${ending}${exitCode ? `, exit ${exitCode}` : ""})\n`;
  // The end of an output is where a cause or a verdict usually stands.
  const output =
    event.status === "failed" || chars > ROUTINE_CHARS ? block(result, Math.round(chars * 0.6), clip, 0.4) : "";
  return (
    heading + block(asked, Math.max(ROUTINE_CHARS, chars - output.length), clip) + (output && `output:\n${output}`)
  );
}

/** One event of a digest, in about `chars` characters. */
export function eventText(event: ActivityEvent, seq: number, chars: number, clip: Clip): string {
  if (isCall(event)) return callText(event, seq, chars, clip);
  if (event.event_type === "context_pruned") {
    return `[${seq}] the context was compacted\n${block(event.payload.summaryGenerated ?? "", chars, clip)}`;
  }
  const body = block(event.payload.text, chars, clip);
  if (event.event_type === "assistant_message") {
    return `[${seq}] ${event.payload.error ? "error of the model's service" : "agent"}\n${body}`;
  }
  const { form } = event.payload;
  const who = isTyped(event) ? "PERSON" : event.source === "agent" ? "parent agent" : "system";
  return `[${seq}] ${who} (${form})\n${body}`;
}
