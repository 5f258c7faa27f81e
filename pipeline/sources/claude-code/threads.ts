import { type Fields, idOf } from "../input/json.ts";
import type { Source } from "../transcript/source.ts";
import { Thread } from "./thread.ts";

/** Sorts the lines of a file into its conversations. Release 1 wrote subagents into their parent's file. */
export class Threads {
  readonly main: Thread;
  /** By agent id, or by the first line's uuid where subagents have no id. */
  readonly subagents = new Map<string, Thread>();
  private readonly source: Source;
  private readonly byLine = new Map<string, Thread>();
  private latest: Thread | undefined;

  constructor(source: Source) {
    this.source = source;
    this.main = new Thread(source);
  }

  of(record: Fields, lineId: string): Thread {
    if (record.isSidechain !== true) return this.main;
    const agentId = idOf(record.agentId);
    if (agentId) return this.named(agentId);
    const parent = idOf(record.parentUuid);
    // A line whose parent is lost most likely belongs to the subagent that spoke last.
    const known = this.byLine.get(lineId) ?? (parent ? (this.byLine.get(parent) ?? this.latest) : undefined);
    this.latest = known ?? this.named(lineId);
    this.byLine.set(lineId, this.latest);
    return this.latest;
  }

  private named(name: string): Thread {
    const thread = this.subagents.get(name) ?? new Thread(this.source);
    this.subagents.set(name, thread);
    return thread;
  }
}
