import { OWN_NAME } from "../../model/markers.ts";
import { type Fields, fieldsOf, idOf, isFields, listOf, numberOf, textOf } from "../input/json.ts";
import { Calls, LOST_CALL } from "../transcript/calls.ts";
import { requestOf } from "../transcript/tools.ts";
import type { Key, Transcript } from "../transcript/transcript.ts";
import { countOf, openingOf, UNKNOWN_MODEL } from "../transcript/usage.ts";
import { contentText, textBlocks } from "../transcript/wrappers.ts";
import { userSaid } from "./prompts.ts";
import { shellOutcome, toolOutcome } from "./results.ts";
import { usageOf } from "./usage.ts";

/** Keys take only the start of a text, so that they outlive a change in how much of it is kept. */
const KEY_CHARS = 200;

/** Turns pi's entries into steps. Keys are made of times and content, since ids change when pi upgrades a file. */
export class Entries {
  private readonly out: Transcript;
  private readonly calls: Calls;
  private times = "";
  private numbered = false;
  private working = false;

  constructor(out: Transcript) {
    this.out = out;
    this.calls = new Calls(out);
  }

  /** `distinct` says that the entry is known not to repeat an earlier one, whatever it holds. */
  begin(entry: Fields, distinct: boolean): void {
    this.times = `${this.out.source.clock.now} ${numberOf(fieldsOf(entry.message).timestamp) ?? ""}`;
    this.numbered = distinct;
  }

  user(message: Fields): void {
    const said = userSaid(message, { first: !this.out.prompted, working: this.working });
    this.out.said(this.textKey("user"), said);
  }

  assistant(message: Fields): void {
    const { out } = this;
    const model = textOf(message.responseModel) ?? textOf(message.model);
    if (model) out.model = out.source.text.label(model);
    if (typeof message.content === "string") out.reply(this.textKey("assistant"), message.content);
    for (const [index, block] of listOf(message.content).map(fieldsOf).entries()) {
      if (block.type === "toolCall") this.call(block, index);
      else for (const text of textBlocks([block])) out.reply(this.textKey("assistant"), text);
    }
    const error = textOf(message.errorMessage);
    if (message.stopReason === "error") out.failure(this.textKey("error"), error ?? "error");
    if (message.stopReason === "aborted")
      out.said(this.key("aborted"), { form: "interrupt", text: error ?? "aborted" });
    this.working = message.stopReason === "toolUse";
    const call = listOf(message.content)
      .map(fieldsOf)
      .find(({ type }) => type === "toolCall");
    this.usage(message, `assistant ${idOf(call?.id) ?? openingOf(contentText(message.content))}`, out.model);
  }

  toolResult(message: Fields): void {
    const id = idOf(message.toolCallId) ?? "";
    const name = textOf(message.toolName);
    if (!this.calls.knows(id)) this.calls.start(this.key("result", id), id, name ? requestOf(name, {}) : LOST_CALL);
    const shell = this.calls.pending(id)?.payload.action === "shell";
    const call = this.calls.finish(id, toolOutcome(message, shell));
    if (call?.stopped === "interrupted") this.working = false;
    if (call?.status === "completed") this.innerFailures(id, message);
    this.usage(message, `result ${id}`);
  }

  shell(message: Fields): void {
    const request = requestOf("bash", { command: message.command });
    const key = this.key("shell");
    this.calls.whole(key, key, request, shellOutcome(message), "user");
  }

  custom(message: Fields): void {
    if (message.customType === OWN_NAME) return;
    this.out.said(this.textKey("custom"), { form: "context", text: contentText(message.content) });
  }

  compaction(entry: Fields): void {
    const tokens = countOf(entry.tokensBefore, this.out.source);
    this.out.compaction(this.textKey(`compaction ${tokens}`), textOf(entry.summary) ?? "", tokens);
    this.usage(entry, "compaction", this.out.model);
  }

  branchSummary(entry: Fields): void {
    this.working = false;
    this.out.said(this.textKey("branch"), { form: "summary", text: textOf(entry.summary) ?? "" });
    this.usage(entry, "branch", this.out.model);
  }

  /** Counts the `usage` of a message or an entry. `owner` tells it from other usage at the same time. */
  usage(holder: Fields, owner: string, model = UNKNOWN_MODEL): void {
    if (!isFields(holder.usage)) return;
    const { source } = this.out;
    const usage = usageOf(holder.usage, model, source);
    const provider = textOf(holder.provider);
    if (provider) usage.provider = source.text.label(provider);
    this.out.usage(this.key("usage", owner, usage.input, usage.output, usage.cache_read, usage.cache_write), usage);
  }

  private call(block: Fields, index: number): void {
    const id = idOf(block.id) ?? "";
    const request = requestOf(textOf(block.name) ?? LOST_CALL.name, fieldsOf(block.arguments));
    this.calls.start(this.key("call", id, index), id, request);
  }

  /** A script that ran to its end lists the calls that failed inside it. */
  private innerFailures(id: string, message: Fields): void {
    for (const [index, call] of listOf(fieldsOf(message.nestedCalls).calls).map(fieldsOf).entries()) {
      if (call.status !== "error" && !textOf(call.error)) continue;
      const request = requestOf(textOf(call.name) ?? LOST_CALL.name, fieldsOf(call.arguments));
      const outcome = toolOutcome({ content: call.error, isError: true }, request.action === "shell");
      this.calls.whole(this.key("inner", id, index), idOf(call.id) ?? `${id}/${index + 1}`, request, outcome);
    }
  }

  private key(...parts: (string | number)[]): string {
    return this.numbered ? this.out.countedKey(this.times, ...parts) : this.out.key(this.times, ...parts);
  }

  private textKey(role: string): Key {
    return (text) => this.key(role, text.slice(0, KEY_CHARS));
  }
}
