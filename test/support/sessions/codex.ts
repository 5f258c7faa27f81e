import { fullUsage, type Outcome, type PlanStep, SessionBuilder, type SessionOptions, type Usage } from "./builder.ts";

export interface CodexOptions extends SessionOptions {
  remote?: string;
  /** `legacy` has no turn ids and no usage records, only the running counter. */
  history?: "paginated" | "legacy";
  /** Further fields of `session_meta`. */
  meta?: object;
}

export class CodexSession extends SessionBuilder {
  private readonly options: CodexOptions;
  private readonly paginated: boolean;
  private total = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0, total_tokens: 0 };
  turn: string | undefined;

  constructor(options: CodexOptions) {
    super("codex", "gpt-5-codex", options);
    this.options = options;
    this.paginated = options.history !== "legacy";
    const git = { branch: "main", repository_url: options.remote };
    const payload = { id: this.id, timestamp: this.start, cwd: this.cwd, source: "cli", git, ...options.meta };
    this.entry("session_meta", { model_provider: "openai", ...payload }, this.start);
  }

  get fileName(): string {
    return `rollout-${this.start.slice(0, 19).replaceAll(":", "-")}-${this.id}.jsonl`;
  }

  entry(type: string, payload: object, timestamp = new Date(this.clock).toISOString()): this {
    return this.raw({ timestamp, ...(this.paginated && { ordinal: this.line }), type, payload });
  }

  item(payload: object): this {
    return this.entry("response_item", payload, this.tick());
  }

  event(type: string, fields: object = {}): this {
    return this.entry("event_msg", { type, ...fields });
  }

  completed(item: object): this {
    return this.event("item_completed", { turn_id: this.turn, item });
  }

  usage(usage?: Usage): this {
    const { input, output, cacheRead, cacheWrite } = fullUsage(usage);
    const sent = input + cacheRead + cacheWrite;
    const last = {
      input_tokens: sent,
      cached_input_tokens: cacheRead,
      cache_write_input_tokens: cacheWrite,
      output_tokens: output,
      total_tokens: sent + output,
    };
    this.total = {
      input_tokens: this.total.input_tokens + sent,
      cached_input_tokens: this.total.cached_input_tokens + cacheRead,
      output_tokens: this.total.output_tokens + output,
      total_tokens: this.total.total_tokens + sent + output,
    };
    if (this.paginated) {
      const response_id = this.nextId("resp_");
      this.entry("token_usage_record", {
        turn_id: this.turn,
        response_id,
        model: this.model,
        usage: last,
        thread_token_usage: this.total,
      });
    }
    return this.event("token_count", { info: { total_token_usage: this.total, last_token_usage: last } });
  }

  prompt(text: string): this {
    this.tick();
    if (this.paginated) {
      this.turn = this.nextUuid();
      this.event("task_started", { turn_id: this.turn });
    }
    this.entry("turn_context", { turn_id: this.turn, cwd: this.cwd, model: this.model });
    this.entry("response_item", { type: "message", role: "user", content: [{ type: "input_text", text }] });
    if (!this.paginated) return this.event("user_message", { message: text });
    return this.completed({ type: "UserMessage", id: this.nextUuid(), content: [{ type: "text", text }] });
  }

  reply(text: string, usage?: Usage): this {
    if (this.paginated) this.completed({ type: "AgentMessage", content: [{ type: "Text", text }] });
    else this.event("agent_message", { message: text });
    return this.item({ type: "message", role: "assistant", content: [{ type: "output_text", text }] }).usage(usage);
  }

  /** The output of the latest call, as it is. */
  output(output: string | object[]): this {
    return this.item({ type: "function_call_output", call_id: this.callIds.at(-1), output });
  }

  /** Codex has no error flag: a failure is an exit code, or a `result` in Codex's own words. */
  call(name: string, args: Record<string, unknown> | string, outcome: Outcome = {}): this {
    const call_id = this.nextCallId("call_");
    if (typeof args === "string") this.item({ type: "custom_tool_call", name, input: args, call_id });
    else this.item({ type: "function_call", name, arguments: JSON.stringify(args), call_id });
    this.usage(outcome.usage);
    if (outcome.pending) return this;
    const { result = "ok", exitCode = outcome.failed ? 1 : undefined } = outcome;
    if (exitCode === undefined) return this.output(result);
    return this.output(`Wall time: 0.5 seconds\nProcess exited with code ${exitCode}\nOutput:\n${result}`);
  }

  shell(cmd: string, outcome: Outcome = {}): this {
    return this.call("exec_command", { cmd }, { exitCode: outcome.failed ? 1 : 0, ...outcome });
  }

  read(path: string, outcome?: Outcome): this {
    return this.shell(`cat ${path}`, outcome);
  }

  edit(path: string, before: string, after: string, outcome: Outcome = {}): this {
    const patch = `*** Begin Patch\n*** Update File: ${path}\n@@\n-${before}\n+${after}\n*** End Patch`;
    const result = outcome.failed
      ? `apply_patch verification failed: ${outcome.result ?? `Failed to find expected lines in ${path}`}`
      : `Success. Updated the following files:\nM ${path}\n`;
    return this.call("apply_patch", patch, { ...outcome, failed: false, result });
  }

  plan(...steps: PlanStep[]): this {
    return this.call("update_plan", { plan: steps.map(([step, status]) => ({ step, status })) });
  }

  compaction(message = "Summary of the work so far."): this {
    this.entry("compacted", { message }, this.tick());
    return this.paginated ? this.completed({ type: "ContextCompaction" }) : this.event("context_compacted");
  }

  interrupt(): this {
    this.tick();
    return this.event("turn_aborted", { turn_id: this.turn, reason: "interrupted" });
  }

  /** A legacy fork copies this session under new timestamps; a paginated one only points at it. */
  fork(name: string): CodexSession {
    const start = new Date(this.clock + 60_000).toISOString();
    const base = this.paginated && { history_base: { thread_id: this.id, end_ordinal_exclusive: this.line } };
    const child = new CodexSession({ ...this.options, name, start, meta: { forked_from_id: this.id, ...base } });
    child.total = this.total;
    if (this.paginated) return child;
    for (const record of this.records) child.raw(typeof record === "string" ? record : { ...record, timestamp: start });
    return child;
  }
}

export const codexSession = (options: CodexOptions = {}): CodexSession => new CodexSession(options);
