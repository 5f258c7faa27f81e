import { describe, expect, test } from "vitest";
import { piSession } from "../support/sessions/index.ts";
import { jsonl, read, together } from "./reading.ts";

const usage = (input: number, more = {}) => ({ input, output: 0, cacheRead: 0, cacheWrite: 0, ...more });

describe("versions", () => {
  const work = () => piSession().prompt("Add a cart.").fail("make", "no rule", 2).reply("Added.").compaction();

  test("version 1 has the keys of its rewrite as version 3, whose ids are random", async () => {
    const flat = work().records.map(({ id, parentId, version, ...rest }: Record<string, unknown>) =>
      rest.type === "session" ? { id, ...rest } : rest,
    );
    const [old, rewritten] = [await read(jsonl(...flat)), await read(work())];
    expect(old.events).toEqual(rewritten.events);
    expect(old.responses).toEqual(rewritten.responses);
    expect(old.marks).toEqual([{ type: "compaction" }]);
  });

  test.each([
    [{ kind: "header", version: 4, id: "a" }, /version 4/],
    [{ type: "session", version: 5, id: "a", cwd: "/a" }, /version 4 or later/],
  ])("a newer layout is refused: %j", async (header, reason) => {
    expect((await read(jsonl(header))).skipped).toMatch(reason);
  });

  test("the event stream of --mode json is no session", async () => {
    const message = { role: "assistant", usage: usage(5) };
    const stream = piSession().raw({ type: "agent_start" }).raw({ type: "message_end", message });
    expect(await read(stream)).toMatchObject({ sessions: [], skipped: expect.stringContaining("--mode json") });
  });

  test("a derivative's title line may stand before the header", async () => {
    const { session } = await read(jsonl({ type: "title", title: "x" }) + work().text());
    expect(session).toMatchObject({ agent: "pi", id: work().id, cwd: "/home/dev/shop" });
  });

  test("joined files give a session each", async () => {
    const [a, b] = [piSession({ name: "a" }).prompt("One"), piSession({ name: "b" }).prompt("Two")];
    expect((await read(a.text() + b.text())).sessions.map((session) => session.id)).toEqual([a.id, b.id]);
  });
});

describe("usage", () => {
  test("comes from all five sources, on abandoned branches too", async () => {
    const pi = piSession().prompt("Go");
    const start = pi.tip;
    pi.call("subagent", {}, { pending: true, usage: { input: 1 } })
      .message({ role: "toolResult", toolCallId: pi.callIds[0], usage: usage(20) })
      .entry("usage", { kind: "cache_warm", model: "warm-1", usage: usage(300) })
      .jump(start)
      .entry("branch_summary", { summary: "Tried.", usage: usage(4000) })
      .entry("compaction", { summary: "All.", usage: usage(50_000) });
    expect((await read(pi)).responses.map(({ model, input }) => [model, input])).toEqual([
      [pi.model, 1],
      ["unknown", 20],
      ["warm-1", 300],
      [pi.model, 4000],
      [pi.model, 50_000],
    ]);
  });

  test("a cost of 0 is a figure only when the provider gave it", async () => {
    const pi = piSession();
    for (const cost of [{ total: 0 }, { total: 0, totalFromProvider: true }, { total: 0.25 }, { total: -1 }]) {
      pi.assistant([], {}, { usage: usage(1, { cost }) });
    }
    expect((await read(pi)).responses.map((response) => response.cost)).toEqual([undefined, 0, 0.25, undefined]);
  });

  test("parts are not added to their wholes, and a negative input is 0", async () => {
    const counts = { input: -7, output: 50, reasoning: 20, cacheRead: 600, cacheWrite: 30, cacheWrite1h: 10 };
    const { responses } = await read(piSession().assistant([], {}, { usage: counts, responseModel: "routed-2" }));
    expect(responses).toMatchObject([
      { model: "routed-2", input: 0, output: 50, cache_read: 600, cache_write: 30, cache_write_1h: 10 },
    ]);
  });
});

describe("the tree", () => {
  test("a jump and a branch name the line that work goes on from, through bookkeeping", async () => {
    const pi = piSession().prompt("Plan").reply("Planned").entry("label", { label: "here" });
    const planned = pi.tip;
    pi.prompt("Try A").reply("A").jump(planned).entry("model_change", { modelId: "other" }).prompt("Try B");
    pi.branch(planned, "B was slow.").jump(null).prompt("Start over");
    expect((await read(pi)).marks).toEqual([
      { type: "tree_jump", fromLine: 3 },
      { type: "branch", fromLine: 3 },
      { type: "tree_jump" },
    ]);
  });

  test("an orphan follows the entry before it, and a cycle ends", async () => {
    const pi = piSession().prompt("One").jump("lost0000").reply("Two");
    Object.assign(pi.records[1], { parentId: pi.tip });
    expect((await read(pi)).outline).toEqual(["user_message", "assistant_message"]);
  });

  test("two entries that share a short id are both kept", async () => {
    const pi = piSession().prompt("One");
    const id = pi.tip;
    Object.assign(pi.prompt("Two").records[2], { id });
    expect((await read(pi)).typed).toEqual(["One", "Two"]);
  });
});

describe("forks", () => {
  const parent = () => piSession().prompt("Add a total.").reply("Added.", { input: 100 });

  test("the copy counts once and ends at a mark", async () => {
    const child = await read(parent().fork("child").prompt("Round it.").reply("Added.", { input: 10 }));
    expect(together(await read(parent()), child)).toMatchObject({ tokens: 110, typed: ["Add a total.", "Round it."] });
    expect(child.outline.indexOf("<fork>")).toBe(2);
    expect(child.session.parent).toEqual({ relation: "fork", thread: parent().id });
  });

  test("a fork with nothing of its own yet is all copy", async () => {
    expect((await read(parent().fork("child"))).outline.at(-1)).toBe("<fork>");
  });

  test("a parent without a copy gives no mark", async () => {
    const pi = piSession().prompt("Fresh");
    Object.assign(pi.records[0], { branchedFrom: "/x/parent.jsonl" });
    const { session, marks } = await read(pi);
    expect([session.parent, marks]).toEqual([{ relation: "fork" }, []]);
  });

  test("an export's late header makes it neither a fork nor a newer snapshot", async () => {
    const exported = parent();
    Object.assign(exported.records[0], { timestamp: "2026-04-01T00:00:00.000Z" });
    const [copy, original] = [await read(exported), await read(parent())];
    expect([copy.sessions, copy.snapshot]).toEqual([original.sessions, original.snapshot]);
  });
});

describe("messages", () => {
  test("only a person's words are the user's", async () => {
    const pi = piSession()
      .prompt("Task: list the files")
      .prompt('<skill name="tdd" location="/s">\nAlways test first.\n</skill>\n\nfor the parser')
      .entry("custom_message", { customType: "tips", content: "Never use tabs." })
      .message({ role: "hookMessage", customType: "old", content: "From a hook." })
      .entry("custom_message", { customType: "pi-brain", content: "A known lesson." })
      .message({ role: "system", content: "You are an assistant." })
      .shell("ls")
      .prompt("and keep it short")
      .interrupt();
    const { said, problems } = await read(pi);
    expect(said).toEqual([
      ["agent", "brief", "Task: list the files"],
      ["user", "prompt", "for the parser"],
      ["system", "context", "Never use tabs."],
      ["system", "context", "From a hook."],
      ["user", "steering", "and keep it short"],
      ["system", "interrupt", "Request was aborted"],
    ]);
    expect(problems).toEqual([]);
  });

  test("a provider's failure is an error message without a response", async () => {
    const pi = piSession().prompt("Go").assistant([], {}, { stopReason: "error", errorMessage: "503 overloaded" });
    const { events, responses } = await read(pi);
    expect([events[1].payload, responses]).toEqual([{ text: "503 overloaded", error: true }, []]);
  });

  test("the last name wins, and an empty one clears it", async () => {
    const pi = piSession().prompt("Go").entry("session_info", { name: "A" }).entry("session_info", { name: "B" });
    expect((await read(pi)).session.title).toBe("B");
    expect((await read(pi.entry("session_info", { name: "" }))).session.title).toBeUndefined();
  });
});

describe("calls", () => {
  test("an ending gives the exit code or the stop, and a timeout keeps its words", async () => {
    const pi = piSession()
      .fail("make", "no rule", 2)
      .shell("sleep 9", { failed: true, result: "Command timed out after 1 seconds" })
      .shell("serve", { failed: true, result: "listening\n\nCommand aborted" })
      .shell("cat log", { result: "Command exited with code 3" })
      .shell("never", { pending: true });
    const { calls } = await read(pi);
    expect(calls.map(({ status, stopped, payload }) => [status, stopped, payload.exitCode, payload.result])).toEqual([
      ["failed", undefined, 2, "no rule"],
      ["failed", undefined, undefined, "Command timed out after 1 seconds"],
      ["failed", "interrupted", undefined, "listening\n\nCommand aborted"],
      ["completed", undefined, undefined, "Command exited with code 3"],
      ["pending", undefined, undefined, undefined],
    ]);
  });

  test("both forms of an edit look the same", async () => {
    const pi = piSession().edit("a.ts", "x", "y").call("edit", { path: "a.ts", oldText: "x", newText: "y" });
    const [now, before] = (await read(pi)).calls;
    expect([now.payload.paths, now.payload.arguments]).toEqual([["a.ts"], { old: "x", new: "y" }]);
    expect(before.payload).toEqual(now.payload);
  });

  test("a person's own command is a call of the user", async () => {
    const pi = piSession().message({ role: "bashExecution", command: "make", output: "oops", exitCode: 3 });
    expect((await read(pi)).calls).toMatchObject([{ source: "user", status: "failed", payload: { command: "make" } }]);
  });

  test("a failure inside a script that completed is a call of its own", async () => {
    const pi = piSession().call("codemode", { code: "…" }, { pending: true });
    const calls = [
      { name: "read", status: "ok" },
      { name: "read", status: "error", error: "ENOENT" },
    ];
    pi.message({ role: "toolResult", toolCallId: pi.callIds[0], content: null, nestedCalls: { calls } });
    expect((await read(pi)).calls).toMatchObject([
      { status: "completed" },
      { status: "failed", payload: { toolName: "read", result: "ENOENT" } },
    ]);
  });

  test("a reused id pairs with its latest call, and in order within one message", async () => {
    const call = (command: string) => ({ type: "toolCall", id: "call_1", name: "bash", arguments: { command } });
    const result = (content: string) => ({ role: "toolResult", toolCallId: "call_1", content });
    const pi = piSession()
      .assistant([call("a")])
      .assistant([call("b"), call("c")]);
    const { calls } = await read(pi.message(result("B")).message(result("C")));
    expect(calls.map(({ payload }) => payload.result)).toEqual([undefined, "B", "C"]);
  });
});
