import type { ActivityLog } from "../../../model/activity.ts";
import { tokensOf } from "../../../model/events.ts";
import type { ToolError } from "../../../model/findings.ts";
import { type Call, contextOf, type FailedCall } from "../stretch.ts";
import type { Episode } from "./episodes.ts";

interface Reading {
  tokens: number;
  millis: number;
}

/** The tokens and the working time used up to each event. Time spent waiting for a person's next message is left out. */
function meter({ events, responses }: ActivityLog): Reading[] {
  const byLine = responses.toSorted((a, b) => a.line - b.line);
  let [next, tokens, millis, clock] = [0, 0, 0, Number.NaN];
  return events.map(({ line, timestamp, source }) => {
    for (let response = byLine[next]; response && response.line <= line; response = byLine[++next]) {
      tokens += tokensOf(response);
    }
    const time = Date.parse(timestamp);
    if (source !== "user" && time > clock) millis += time - clock;
    if (!(time < clock)) clock = time;
    return { tokens, millis };
  });
}

function spentBetween(readings: readonly Reading[], from: Call, to: Call): ToolError["spent"] {
  const [start, end] = [readings[from.seq], readings[to.seq]];
  if (!start || !end) return undefined;
  const seconds = Math.round((end.millis - start.millis + (to.event.payload.duration ?? 0)) / 1000);
  return { calls: to.index - from.index, seconds, tokens: end.tokens - start.tokens };
}

function messageOf({ verdict, event }: FailedCall): string {
  const { exitCode } = event.payload;
  return verdict.cause.join("\n") || (exitCode ? `Exit status ${exitCode} with no message` : "Failed with no message");
}

export function toolErrors(log: ActivityLog, episodes: readonly Episode[]): ToolError[] {
  const readings = episodes.length > 0 ? meter(log) : [];
  const errors = episodes.flatMap(({ failures, fix }) => {
    const by = fix?.call;
    // Agents pipe a check to read its diagnostics a page at a time, so one such reading stands for the rest.
    const counted = failures.filter(({ verdict }, at) => at === 0 || !verdict.masked);
    return counted.map((call) => ({
      tool: call.event.payload.toolName,
      error_type: call.verdict.kind,
      context: contextOf(call),
      message: messageOf(call),
      model: call.event.model,
      call_id: call.event.call_id,
      seq: call.seq,
      line: call.event.result_line ?? call.event.line,
      resolved_by: by && { seq: by.seq, line: by.event.line, call_id: by.event.call_id, context: contextOf(by) },
      spent: spentBetween(readings, call, by ?? failures.at(-1) ?? call),
    }));
  });
  return errors.sort((a, b) => a.seq - b.seq);
}
