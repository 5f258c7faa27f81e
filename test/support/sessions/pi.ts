import { fullUsage, type Outcome, SessionBuilder, type SessionOptions, type Usage } from "./builder.ts";

export class PiSession extends SessionBuilder {
  /** The id of the entry that the next one follows. Keep it to `jump` or `branch` back later. */
  tip: string | null = null;

  constructor(options: SessionOptions, header: object = {}) {
    super("pi", "claude-sonnet-4-5", options);
    this.raw({ type: "session", version: 3, id: this.id, timestamp: this.start, cwd: this.cwd, ...header });
  }

  get fileName(): string {
    return `${this.start.replace(/[:.]/g, "-")}_${this.id}.jsonl`;
  }

  /** pi's keys are made of times and content. This keeps two sessions with the same start and words apart. */
  private get offset(): number {
    return Number.parseInt(this.id.slice(0, 3), 16);
  }

  entry(type: string, fields: object): this {
    const id = this.nextUuid().slice(0, 8);
    this.raw({ type, id, parentId: this.tip, timestamp: this.tick(), ...fields });
    this.tip = id;
    return this;
  }

  message(message: object): this {
    return this.entry("message", { message: { timestamp: this.clock + this.offset, ...message } });
  }

  assistant(content: object[], usage?: Usage, fields: object = {}): this {
    const tokens = fullUsage(usage);
    const totalTokens = tokens.input + tokens.output + tokens.cacheRead + tokens.cacheWrite;
    return this.message({
      role: "assistant",
      content,
      provider: "anthropic",
      model: this.model,
      usage: { ...tokens, totalTokens, cost: { total: 0 } },
      stopReason: "stop",
      ...fields,
    });
  }

  prompt(text: string): this {
    return this.message({ role: "user", content: [{ type: "text", text }] });
  }

  reply(text: string, usage?: Usage): this {
    return this.assistant([{ type: "text", text }], usage);
  }

  call(name: string, args: Record<string, unknown>, outcome: Outcome = {}): this {
    const { result = "ok", exitCode, failed = Boolean(exitCode) } = outcome;
    const id = this.nextCallId("toolu_");
    this.assistant([{ type: "toolCall", id, name, arguments: args }], outcome.usage, { stopReason: "toolUse" });
    if (outcome.pending) return this;
    const text = exitCode ? `${result}\n\nCommand exited with code ${exitCode}` : result;
    const content = [{ type: "text", text }];
    return this.message({ role: "toolResult", toolCallId: id, toolName: name, content, isError: failed });
  }

  shell(command: string, outcome?: Outcome): this {
    return this.call("bash", { command }, outcome);
  }

  read(path: string, outcome?: Outcome): this {
    return this.call("read", { path }, outcome);
  }

  edit(path: string, oldText: string, newText: string, outcome?: Outcome): this {
    return this.call("edit", { path, edits: [{ oldText, newText }] }, outcome);
  }

  compaction(summary = "Summary of the work so far."): this {
    return this.entry("compaction", { summary, firstKeptEntryId: this.tip, tokensBefore: 9000 + this.offset });
  }

  interrupt(): this {
    return this.assistant([], {}, { stopReason: "aborted", errorMessage: "Request was aborted" });
  }

  /** Goes on from an earlier `tip`, without a summary. */
  jump(to: string | null): this {
    this.tip = to;
    return this;
  }

  branch(to: string | null, summary: string): this {
    const fromId = this.tip;
    return this.jump(to).entry("branch_summary", { fromId, summary });
  }

  /** A new session that starts with a copy of this one. */
  fork(name: string): PiSession {
    const options = { name, cwd: this.cwd, model: this.model, start: new Date(this.clock + 60_000).toISOString() };
    const child = new PiSession(options, { parentSession: `/elsewhere/${this.fileName}` });
    child.records.push(...this.records.slice(1));
    return child.jump(this.tip);
  }
}

export const piSession = (options: SessionOptions = {}): PiSession => new PiSession(options);
