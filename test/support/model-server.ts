import { createServer, type IncomingHttpHeaders, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

export interface ModelRequest {
  api: "anthropic" | "openai";
  path: string;
  headers: IncomingHttpHeaders;
  // biome-ignore lint/suspicious/noExplicitAny: the JSON of either API
  body: any;
  /** The system prompt, and the text of all user messages. */
  system: string;
  prompt: string;
}

export interface ModelReply {
  text?: string;
  /** Sent as the text, or as the call of a tool that the request forces. */
  json?: unknown;
  toolCalls?: { name: string; arguments: object }[];
  stop?: "length" | "refusal";
  /** 1,000 in and 100 out unless given; null leaves it out. */
  usage?: { input: number; output: number } | null;
  /** An HTTP error in place of an answer. */
  error?: { status: number; type: string; message: string; headers?: Record<string, string> };
  /** Never answer, close the connection, or answer 200 with a page that is not JSON. */
  wire?: "hang" | "drop" | "garbage";
}

export type Script = ModelReply | ((request: ModelRequest) => ModelReply | Promise<ModelReply>);

const AT_ONCE = { "retry-after": "0" };

export const FAULTS = {
  rateLimit: { error: { status: 429, type: "rate_limit_error", message: "Rate limit reached", headers: AT_ONCE } },
  overloaded: { error: { status: 529, type: "overloaded_error", message: "Overloaded", headers: AT_ONCE } },
  serverError: { error: { status: 500, type: "api_error", message: "Internal server error", headers: AT_ONCE } },
  quota: { error: { status: 429, type: "insufficient_quota", message: "You exceeded your current quota" } },
  noCredit: { error: { status: 400, type: "invalid_request_error", message: "Your credit balance is too low" } },
  badKey: { error: { status: 401, type: "authentication_error", message: "Invalid API key" } },
  noSuchModel: { error: { status: 404, type: "not_found_error", message: "No such model" } },
  tooLarge: { error: { status: 400, type: "invalid_request_error", message: "prompt is too long" } },
  refusal: { text: "I cannot help with that.", stop: "refusal" },
  cut: { text: '{"title": "Half a', stop: "length" },
  prose: { text: "Here is what I think of it." },
  hang: { wire: "hang" },
  drop: { wire: "drop" },
  garbage: { wire: "garbage" },
} satisfies Record<string, ModelReply>;

function textOf(content: unknown): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : String(content ?? "");
}

function describe(path: string, headers: IncomingHttpHeaders, body: ModelRequest["body"]): ModelRequest {
  const said = (...roles: string[]): string[] =>
    body.messages.flatMap(({ role, content }: never) => (roles.includes(role) ? [textOf(content)] : []));
  const api = path.includes("/messages") ? "anthropic" : "openai";
  const system = api === "anthropic" ? textOf(body.system) : said("system", "developer").join("\n");
  return { api, path, headers, body, system, prompt: said("user").join("\n") };
}

function sendJson(response: ServerResponse, body: object, status = 200, headers = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function sendEvents(response: ServerResponse, events: string[]): void {
  response.writeHead(200, { "content-type": "text/event-stream" }).end(events.map((event) => `${event}\n\n`).join(""));
}

function answerAnthropic(response: ServerResponse, { body }: ModelRequest, reply: ModelReply, id: string): void {
  const forced = reply.json !== undefined && ["any", "tool"].includes(body.tool_choice?.type);
  const calls = forced ? [{ name: body.tools[0].name, arguments: reply.json }] : (reply.toolCalls ?? []);
  const text = forced ? undefined : (reply.text ?? JSON.stringify(reply.json));
  const uses = calls.map(({ name, arguments: input }, at) => ({
    type: "tool_use",
    id: `toolu_${id}_${at}`,
    name,
    input,
  }));
  const content = [...(text === undefined ? [] : [{ type: "text", text }]), ...uses];
  const stop_reason = reply.stop === "length" ? "max_tokens" : (reply.stop ?? (uses.length ? "tool_use" : "end_turn"));
  const usage = { input_tokens: reply.usage?.input ?? 0, output_tokens: reply.usage?.output ?? 0 };
  const message = {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model: body.model,
    stop_sequence: null,
    usage,
  };
  if (!body.stream) return void sendJson(response, { ...message, content, stop_reason });
  const events = [
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    ...content.flatMap((block, index) => {
      const [content_block, delta] =
        "input" in block
          ? [
              { ...block, input: {} },
              { type: "input_json_delta", partial_json: JSON.stringify(block.input) },
            ]
          : [
              { ...block, text: "" },
              { type: "text_delta", text: block.text },
            ];
      return [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ];
    }),
    { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage },
    { type: "message_stop" },
  ];
  sendEvents(
    response,
    events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}`),
  );
}

function answerOpenAi(response: ServerResponse, { body }: ModelRequest, reply: ModelReply, id: string): void {
  const text = reply.text ?? JSON.stringify(reply.json) ?? null;
  const tool_calls = reply.toolCalls?.map(({ name, arguments: input }, index) => ({
    index,
    id: `call_${id}_${index}`,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const refused = reply.stop === "refusal";
  const message = {
    role: "assistant",
    ...(refused ? { content: null, refusal: text } : { content: text }),
    tool_calls,
  };
  const finish_reason = reply.stop === "length" ? "length" : tool_calls ? "tool_calls" : "stop";
  const { input = 0, output = 0 } = reply.usage ?? {};
  const usage = reply.usage ? { prompt_tokens: input, completion_tokens: output, total_tokens: input + output } : null;
  const common = { id: `chatcmpl-${id}`, created: 1_700_000_000, model: body.model };
  if (!body.stream) {
    const choices = [{ index: 0, message, finish_reason }];
    return void sendJson(response, { ...common, object: "chat.completion", choices, usage });
  }
  const chunks = [
    { choices: [{ index: 0, delta: message, finish_reason: null }] },
    { choices: [{ index: 0, delta: {}, finish_reason: refused ? "content_filter" : finish_reason }] },
    { choices: [], usage },
  ].map((chunk) => JSON.stringify({ ...common, object: "chat.completion.chunk", ...chunk }));
  sendEvents(
    response,
    [...chunks, "[DONE]"].map((chunk) => `data: ${chunk}`),
  );
}

/** A scripted model on loopback. It speaks Anthropic's Messages API and OpenAI's chat completions, whole or streamed. */
export class ModelServer {
  readonly requests: ModelRequest[] = [];
  #next: Script[] = [];
  #otherwise: Script = { text: "Done." };
  readonly #server: Server = createServer(async (incoming, response) => {
    const text = `${Buffer.concat(await Array.fromAsync(incoming))}`;
    if (incoming.method !== "POST") return void response.writeHead(404).end();
    const request = describe(incoming.url ?? "", incoming.headers, JSON.parse(text));
    const id = String(this.requests.push(request));
    const script = this.#next.shift() ?? this.#otherwise;
    const scripted = typeof script === "function" ? await script(request) : script;
    const reply = { usage: { input: 1000, output: 100 }, ...scripted };
    if (reply.wire === "drop") response.destroy();
    else if (reply.wire === "garbage") response.writeHead(200, { "content-type": "text/html" }).end("<p>Sign in</p>");
    else if (reply.error) {
      const { status, type, message, headers } = reply.error;
      sendJson(response, { type: "error", error: { type, code: type, message } }, status, headers);
    } else if (!reply.wire)
      (request.api === "anthropic" ? answerAnthropic : answerOpenAi)(response, request, reply, id);
  });
  /** The base URL, ending in /v1. */
  url = "";

  async start(): Promise<this> {
    await new Promise<void>((resolve) => this.#server.listen(0, "127.0.0.1", resolve));
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1`;
    return this;
  }

  /** The replies to the next requests, in order. */
  play(...scripts: Script[]): this {
    this.#next.push(...scripts);
    return this;
  }

  /** The reply once those of `play` are used up. */
  always(script: Script): this {
    this.#otherwise = script;
    return this;
  }

  /** The `analyzer` section of a config.yaml that uses this server, one call at a time, and needs no key. */
  config(settings: object = {}): string {
    const defaults = { backend: "openai", model: "mock-1", base_url: this.url, concurrency: 1, backoff_seconds: 0 };
    return `analyzer: ${JSON.stringify({ ...defaults, ...settings })}\n`;
  }

  close(): Promise<void> {
    this.#server.closeAllConnections();
    return new Promise((resolve) => this.#server.close(() => resolve()));
  }
}

/** A server for the running test, closed when it ends. In `beforeAll`, use `new ModelServer().start()` and `close()`. */
export async function modelServer(always?: Script): Promise<ModelServer> {
  const server = await new ModelServer().start();
  onTestFinished(() => server.close());
  return always ? server.always(always) : server;
}
