import { hash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export interface SessionOptions {
  /** Ids derive from the name. Sessions that must count as unrelated need different names. */
  name?: string;
  cwd?: string;
  start?: string;
  model?: string;
}

/** `input` leaves out cached tokens. Parts that are left out are 0; with no usage at all, 100 go in and 10 come out. */
export interface Usage {
  input?: number;
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface Outcome {
  result?: string;
  failed?: boolean;
  /** A shell command's exit code. Any but 0 makes the call fail. */
  exitCode?: number;
  /** Writes the call without its result. */
  pending?: boolean;
  usage?: Usage;
}

export type PlanStep = [step: string, status: "pending" | "in_progress" | "completed"];

export function uuidOf(...parts: (string | number)[]): string {
  return hash("sha256", parts.join("/"), "hex").replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

export function fullUsage(usage: Usage = { input: 100, output: 10 }): Required<Usage> {
  return { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, ...usage };
}

/** Writes a session as its agent would, one record every five seconds. */
export abstract class SessionBuilder {
  readonly name: string;
  readonly id: string;
  readonly cwd: string;
  readonly start: string;
  model: string;
  /** The file's lines. A string is written as it is. */
  records: (object | string)[] = [];
  /** The ids of the calls so far. */
  readonly callIds: string[] = [];
  protected clock: number;
  private serial = 0;

  constructor(agent: string, model: string, options: SessionOptions) {
    this.name = `${agent}/${options.name ?? "session"}`;
    this.id = uuidOf(this.name);
    this.cwd = options.cwd ?? "/home/dev/shop";
    this.model = options.model ?? model;
    this.clock = Date.parse(options.start ?? "2026-03-02T09:00:00Z");
    this.start = new Date(this.clock).toISOString();
  }

  abstract get fileName(): string;
  abstract prompt(text: string): this;
  abstract reply(text: string, usage?: Usage): this;
  abstract call(tool: string, args: Record<string, unknown>, outcome?: Outcome): this;
  abstract shell(command: string, outcome?: Outcome): this;
  abstract read(path: string, outcome?: Outcome): this;
  abstract edit(path: string, before: string, after: string, outcome?: Outcome): this;
  abstract compaction(summary?: string): this;
  /** The person presses Esc. */
  abstract interrupt(): this;

  /** A shell command that fails. */
  fail(command: string, result: string, exitCode = 1): this {
    return this.shell(command, { result, exitCode });
  }

  pause(minutes: number): this {
    this.clock += minutes * 60_000;
    return this;
  }

  /** Adds a record, or a line of text, as it is. */
  raw(record: object | string): this {
    this.records.push(record);
    return this;
  }

  /** The number of the last line written. */
  get line(): number {
    return this.records.length;
  }

  text(): string {
    return this.records.map((record) => `${typeof record === "string" ? record : JSON.stringify(record)}\n`).join("");
  }

  /** Returns the file's path. Writing again after more steps gives a session that has grown. */
  write(dir: string, fileName = this.fileName): string {
    const path = join(dir, fileName);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, this.text());
    return path;
  }

  protected tick(): string {
    this.clock += 5000;
    return new Date(this.clock).toISOString();
  }

  protected nextUuid(): string {
    return uuidOf(this.name, this.serial++);
  }

  protected nextId(prefix: string): string {
    return prefix + this.nextUuid().replaceAll("-", "").slice(0, 24);
  }

  protected nextCallId(prefix: string): string {
    const id = this.nextId(prefix);
    this.callIds.push(id);
    return id;
  }
}
