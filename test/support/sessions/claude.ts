import { fullUsage, type Outcome, type PlanStep, SessionBuilder, type SessionOptions, type Usage } from "./builder.ts";

const REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected.";

export class ClaudeSession extends SessionBuilder {
  /** The uuid of the line that the next one follows. Keep it to `jump` back later. */
  tip: string | null = null;
  /** Written on every line. */
  common: Record<string, unknown>;

  constructor(options: SessionOptions) {
    super("claude-code", "claude-sonnet-4-5-20250929", options);
    this.common = { isSidechain: false, cwd: this.cwd, sessionId: this.id, version: "2.1.150", gitBranch: "main" };
  }

  get fileName(): string {
    const { sessionId, agentId } = this.common;
    return agentId ? `${sessionId}/subagents/agent-${agentId}.jsonl` : `${sessionId}.jsonl`;
  }

  entry(type: string, fields: object): this {
    const uuid = this.nextUuid();
    this.raw({ parentUuid: this.tip, ...this.common, type, uuid, timestamp: this.tick(), ...fields });
    this.tip = uuid;
    return this;
  }

  user(content: string | object[], fields: object = {}): this {
    return this.entry("user", { message: { role: "user", content }, ...fields });
  }

  assistant(content: object[], usage?: Usage, fields: object = {}): this {
    const tokens = fullUsage(usage);
    const counts = {
      input_tokens: tokens.input,
      output_tokens: tokens.output,
      cache_read_input_tokens: tokens.cacheRead,
      cache_creation_input_tokens: tokens.cacheWrite,
    };
    const message = {
      id: this.nextId("msg_"),
      role: "assistant",
      model: this.model,
      content,
      usage: counts,
      ...fields,
    };
    return this.entry("assistant", { message });
  }

  /** The result of the latest call. */
  result(content: string | object[], failed = false, fields: object = {}): this {
    return this.user([{ type: "tool_result", tool_use_id: this.callIds.at(-1), content, is_error: failed }], fields);
  }

  prompt(text: string): this {
    return this.user(text);
  }

  reply(text: string, usage?: Usage): this {
    return this.assistant([{ type: "text", text }], usage);
  }

  call(name: string, input: Record<string, unknown>, outcome: Outcome = {}): this {
    const { result = "ok", exitCode, failed = Boolean(exitCode) } = outcome;
    this.assistant([{ type: "tool_use", id: this.nextCallId("toolu_"), name, input }], outcome.usage);
    return outcome.pending ? this : this.result(exitCode ? `Exit code ${exitCode}\n${result}` : result, failed);
  }

  shell(command: string, outcome?: Outcome): this {
    return this.call("Bash", { command }, outcome);
  }

  read(path: string, outcome?: Outcome): this {
    return this.call("Read", { file_path: path }, outcome);
  }

  edit(path: string, before: string, after: string, outcome?: Outcome): this {
    return this.call("Edit", { file_path: path, old_string: before, new_string: after }, outcome);
  }

  plan(...steps: PlanStep[]): this {
    return this.call("TodoWrite", { todos: steps.map(([content, status]) => ({ content, status })) });
  }

  /** A shell command that the person refuses. */
  refuse(command: string, reason?: string): this {
    const result = reason ? `${REFUSAL} To tell you how to proceed, the user said:\n${reason}` : REFUSAL;
    return this.shell(command, { result, failed: true });
  }

  compaction(summary = "Summary of the work so far."): this {
    const compactMetadata = { trigger: "auto", preTokens: 9000 };
    const fields = { subtype: "compact_boundary", parentUuid: null, logicalParentUuid: this.tip, compactMetadata };
    return this.entry("system", fields).user(summary, { isCompactSummary: true });
  }

  interrupt(): this {
    return this.user([{ type: "text", text: "[Request interrupted by user]" }]);
  }

  title(customTitle: string): this {
    return this.raw({ type: "custom-title", customTitle, sessionId: this.id });
  }

  /** Rewinds to an earlier `tip`. */
  jump(to: string | null): this {
    this.tip = to;
    return this;
  }

  /** A new session that starts with a copy of this one. */
  fork(name: string): ClaudeSession {
    const child = this.later(name);
    child.common.sessionKind = "bg";
    child.records = this.records.map((record) =>
      typeof record === "string" ? record : { ...record, ...child.common },
    );
    return child.jump(this.tip);
  }

  /** The file of a subagent of this session. Its first `prompt` is the brief. */
  subagent(agentId: string): ClaudeSession {
    const child = this.later(`${this.name}/${agentId}`);
    Object.assign(child.common, { isSidechain: true, sessionId: this.id, agentId });
    return child;
  }

  private later(name: string): ClaudeSession {
    return new ClaudeSession({ name, cwd: this.cwd, model: this.model, start: new Date(this.clock).toISOString() });
  }
}

export const claudeSession = (options: SessionOptions = {}): ClaudeSession => new ClaudeSession(options);
