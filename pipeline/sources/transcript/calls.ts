import type { CallEvent, EventOf } from "../../model/activity.ts";
import { LIMITS } from "../limits.ts";
import type { Room } from "../redact/index.ts";
import { cleanArguments } from "./arguments.ts";
import { NO_TIME, timeOf } from "./clock.ts";
import { isMemorySearch, isOwnTool, memoryIdsOf, queryOf } from "./memory.ts";
import { ROOMS } from "./rooms.ts";
import type { Action, Request } from "./tools.ts";
import type { Transcript } from "./transcript.ts";

/** How a call ended, not yet cleaned. */
export interface Outcome {
  text: string;
  /** The agent flagged it. A non-zero exit or a stop is a failure without this. */
  failed?: boolean;
  exitCode?: number;
  stopped?: CallEvent["stopped"];
  /** Milliseconds, where the agent measured them. */
  duration?: number;
}

/** Stands in for a call whose line is lost while its result is not. */
export const LOST_CALL: Request = { name: "unknown", action: "other", args: {} };

function roomFor(action: Action): Room {
  if (action === "shell") return ROOMS.shellResult;
  return action === "subagent" || action === "ask" ? ROOMS.report : ROOMS.result;
}

/** Turns calls into events, and joins each result to its call. */
export class Calls {
  private readonly transcript: Transcript;
  /** By call id, the calls that wait for a result. An id stays when its list is empty, to tell a repeat from a loss. */
  private readonly waiting = new Map<string, CallEvent[] | undefined>();

  constructor(transcript: Transcript) {
    this.transcript = transcript;
  }

  start(key: string, id: string, request: Request, source: "agent" | "user" = "agent"): CallEvent {
    const { line, clock, text } = this.transcript.source;
    const common = { key, line, timestamp: clock.now, source, call_id: text.id(id), status: "pending" } as const;
    const event = this.eventOf(common, request);
    if (!this.transcript.add(event)) return event;
    // Local models reuse ids. A result belongs to the latest message that used its id, and within it to the first call.
    const siblings = this.waiting.get(id);
    if (siblings?.[0]?.line === line) siblings.push(event);
    else this.waiting.set(id, [event]);
    return event;
  }

  /** A call whose result stands in the same record. */
  whole(key: string, id: string, request: Request, outcome: Outcome, source: "agent" | "user" = "agent"): void {
    this.start(key, id, request, source);
    this.finish(id, outcome);
  }

  knows(id: string): boolean {
    return this.waiting.has(id);
  }

  pending(id: string): CallEvent | undefined {
    return this.waiting.get(id)?.[0];
  }

  /** Returns the call, unless it has had its result already. */
  finish(id: string, outcome: Outcome): CallEvent | undefined {
    const event = this.release(id);
    if (event) this.settle(event, outcome);
    return event;
  }

  /** Stops waiting for a call's result. */
  release(id: string): CallEvent | undefined {
    const siblings = this.waiting.get(id);
    if (siblings?.length === 1) this.waiting.set(id, undefined);
    return siblings?.shift();
  }

  /** Gives a call its outcome, or a later and better one. */
  settle(event: CallEvent, { text: raw, failed, exitCode, stopped, duration }: Outcome): void {
    const { line, clock, text } = this.transcript.source;
    const { payload } = event;
    event.status = failed || exitCode || stopped ? "failed" : "completed";
    event.result_line = line;
    if (stopped) event.stopped = stopped;
    if (exitCode !== undefined) payload.exitCode = exitCode || 0;
    const elapsed = duration ?? (event.timestamp === NO_TIME ? 0 : clock.time - Date.parse(event.timestamp));
    if (elapsed > 0 && elapsed <= Number.MAX_SAFE_INTEGER) payload.duration = Math.round(elapsed);
    if (isOwnTool(payload.toolName)) return;
    const result = text.clip(raw, event.status === "failed" ? ROOMS.failure : roomFor(payload.action));
    if (result || payload.result) payload.result = result;
    if (event.event_type === "memory_search") this.noteHits(event, raw);
  }

  setPaths({ payload }: CallEvent, paths: readonly string[]): void {
    if (paths.length > 0) payload.paths = this.cleanPaths(paths);
  }

  cleanCommand(command: string): string {
    return this.transcript.source.text.clip(command, ROOMS.command);
  }

  private cleanPaths(paths: readonly string[]): string[] {
    const { text } = this.transcript.source;
    return [...new Set(paths)].slice(0, LIMITS.pathsInCall).map((path) => text.clip(path, ROOMS.path));
  }

  private noteHits({ payload }: EventOf<"memory_search">, result: string): void {
    const ids = memoryIdsOf(result);
    if (!ids) return;
    payload.retrievedCount = ids.length;
    if (ids.length <= LIMITS.argumentValues) payload.memoryIds = ids.map((id) => this.transcript.source.text.label(id));
  }

  private eventOf(common: Omit<CallEvent, "event_type" | "payload">, request: Request): CallEvent {
    const { text, clock, memoryTools } = this.transcript.source;
    const { command, paths, plan, timer } = request;
    const payload: EventOf<"tool_call">["payload"] = {
      toolName: text.label(request.name),
      action: request.action,
      arguments: cleanArguments(request.args, text),
    };
    if (command) payload.command = this.cleanCommand(command);
    if (paths?.length) payload.paths = this.cleanPaths(paths);
    if (plan)
      payload.plan = plan.slice(0, LIMITS.planSteps).map(({ step, status }) => ({ step: text.label(step), status }));
    if (timer) {
      const due = timer.seconds === undefined ? undefined : timeOf(clock.time + timer.seconds * 1000);
      const reasoning = text.clip(timer.reason ?? "", ROOMS.longArgument);
      const timing = { ...(due && { followUpTime: new Date(due).toISOString() }), ...(reasoning && { reasoning }) };
      return { event_type: "schedule_timer", ...common, payload: { ...payload, ...timing, autonomyDecision: true } };
    }
    if (!isMemorySearch(payload.toolName, memoryTools)) return { event_type: "tool_call", ...common, payload };
    const query = queryOf(payload.arguments);
    return { event_type: "memory_search", ...common, payload: query ? { ...payload, query } : payload };
  }
}
