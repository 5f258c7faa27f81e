import { describe, expect, test } from "vitest";
import { codexSession } from "../support/sessions/index.ts";
import { jsonl, read, together } from "./reading.ts";

const legacy = (name?: string) => codexSession({ name, history: "legacy" });
const userItem = (text: string) => ({ type: "message", role: "user", content: [{ type: "input_text", text }] });
const counter = (total: number, last: number) => ({
  info: { total_token_usage: { input_tokens: total }, last_token_usage: { input_tokens: last } },
});

describe("generations", () => {
  test("a bare file has its prompts in items, its folder in context and one time", async () => {
    const git = { branch: "main", repository_url: "git@example.test:dev/shop.git" };
    const { session, events, problems } = await read(
      jsonl(
        { id: "bare-1", timestamp: "2025-08-01T10:00:00.000Z", instructions: null, git },
        { record_type: "state" },
        userItem("<environment_context>\n<cwd>/home/dev/shop</cwd>\n</environment_context>"),
        userItem("Add a cart."),
        { type: "reasoning", content: [{ type: "reasoning_text", text: "private" }] },
      ),
    );
    expect(session).toMatchObject({
      id: "bare-1",
      cwd: "/home/dev/shop",
      remote: git.repository_url,
      gitBranch: "main",
    });
    expect(events).toMatchObject([
      { line: 4, timestamp: "2025-08-01T10:00:00.000Z", payload: { text: "Add a cart." } },
    ]);
    expect(problems).toEqual([]);
  });

  test.each(["legacy", "paginated"] as const)("%s: what is stored twice is read once", async (history) => {
    const codex = codexSession({ history }).item(userItem("# AGENTS.md instructions for /x\nAlways lint."));
    const { outline, responses } = await read(codex.prompt("Go").reply("Gone.").compaction());
    expect(outline).toEqual(["user_message", "assistant_message", "<compaction>", "context_pruned"]);
    expect(responses).toHaveLength(1);
  });

  test("without prompt events, items stand in", async () => {
    expect((await read(legacy().item(userItem("Go")).reply("Gone."))).typed).toEqual(["Go"]);
  });
});

describe("usage", () => {
  test("cached tokens are taken out of the input, and the model may change", async () => {
    const codex = codexSession().prompt("Go").reply("A", { input: 5, cacheRead: 60, cacheWrite: 30, output: 2 });
    codex.model = "other";
    expect((await read(codex.prompt("On").reply("B"))).responses).toMatchObject([
      { model: "gpt-5-codex", provider: "openai", input: 5, cache_read: 60, cache_write: 30, output: 2 },
      { model: "other" },
    ]);
  });

  test("the counter is skipped when it stands still, and may restart", async () => {
    const codex = legacy().event("token_count", { info: null });
    for (const [total, last] of [
      [100, 100],
      [100, 100],
      [150, 50],
      [150, 9000],
      [20, 20],
    ]) {
      codex.event("token_count", counter(total, last)).pause(1);
    }
    expect((await read(codex)).responses.map(({ model, input }) => `${model} ${input}`)).toEqual([
      "unknown 100",
      "unknown 50",
      "unknown 20",
    ]);
  });

  test("a counter that moves a turn after its record is not added to it", async () => {
    const codex = codexSession().prompt("Go").reply("A", { input: 100 });
    const late = codex.records.pop();
    expect(together(await read(codex.prompt("On").raw(late))).tokens).toBe(100);
  });

  test("a turn of an older release, without records, is counted from the counter", async () => {
    const codex = codexSession()
      .prompt("Go")
      .reply("A", { input: 100 })
      .prompt("On")
      .event("token_count", counter(130, 30));
    expect(together(await read(codex)).tokens).toBe(130);
  });

  test("a paginated fork may repeat its parent's counter", async () => {
    const child = codexSession()
      .fork("child")
      .event("token_count", counter(500, 80))
      .prompt("On")
      .reply("B", { input: 7 });
    expect(together(await read(child)).tokens).toBe(7);
  });
});

describe("copies", () => {
  const work = (name: string) =>
    legacy(name).prompt("continue").reply("On it.").shell("ls").prompt("continue").reply("Done.");

  test("legacy forks of forks count each thing once, under new timestamps", async () => {
    const parent = work("parent");
    const child = parent.fork("child").prompt("continue").reply("Done.");
    const all = [
      await read(parent),
      await read(child),
      await read(child.fork("grandchild").prompt("Stop").reply("Ok")),
    ];
    expect(together(...all)).toEqual({ tokens: 550, events: 9, typed: ["continue", "continue", "continue", "Stop"] });
    expect(all[1].outline.indexOf("<fork>")).toBe(5);
  });

  test("a fork without `forked_from_id` is known by its parent's header", async () => {
    const parent = work("parent");
    const child = await read(parent.fork("child").text().replace(`,"forked_from_id":"${parent.id}"`, ""));
    expect(child.session.parent).toEqual({ relation: "fork", thread: parent.id });
    expect(together(await read(parent), child).tokens).toBe(330);
  });

  test.each(["legacy", "paginated"] as const)(
    "%s: unrelated twins with numbered ids keep everything",
    async (history) => {
      const twin = (name: string) => {
        const codex = codexSession({ name, history }).prompt("continue").shell("ls").shell("ls").reply("Done.");
        return read(codex.text().replace(/"(call|resp)_[0-9a-f]{24}"/g, '"$1_1"'));
      };
      expect(together(await twin("a"), await twin("b"))).toMatchObject({ tokens: 660, events: 8 });
    },
  );

  test("a subagent's repeated history is passed over, and its task is a brief", async () => {
    const source = { subagent: { thread_spawn: { parent_thread_id: "root", agent_nickname: "Ada" } } };
    const codex = codexSession({ meta: { session_id: "root", source, subagent_history_start_ordinal: 6 } });
    codex.prompt("The parent's prompt").interrupt().prompt("List the files");
    const { session, said } = await read(codex);
    expect(session).toMatchObject({ id: codex.id, subagent: "Ada", parent: { relation: "subagent", thread: "root" } });
    expect(said).toEqual([["agent", "brief", "List the files"]]);
  });

  test("a revert's file is a thread of its own under any name", async () => {
    const { id } = codexSession();
    const revert = codexSession({ meta: { history_base: { thread_id: id } } }).prompt("Again");
    const named = await read(revert, { name: `rollout-x-${id}_${id}.jsonl` });
    expect(named.session).toMatchObject({
      id,
      thread: expect.stringContaining(`${id}/`),
      parent: { relation: "tree_jump", thread: id },
    });
    expect((await read(revert, { name: "copy.jsonl" })).sessions).toEqual(named.sessions);
  });

  test("a rollback goes on from before the undone turns", async () => {
    const codex = legacy().prompt("One").reply("1");
    const fromLine = codex.line;
    codex.prompt("Two").reply("2").prompt("Three").event("thread_rolled_back", { num_turns: 2 });
    expect((await read(codex)).marks).toEqual([{ type: "tree_jump", fromLine }]);
  });
});

describe("messages", () => {
  test("wrappers, templates, steering, answers and aborts", async () => {
    const template =
      "## User Input\n\n```text\nPhase 2\n```\n\nYou **MUST** consider the user input first.\nNever skip.";
    const codex = codexSession()
      .prompt("# Context from my IDE setup:\n\n## Open tabs:\n- a.ts\n\n## My request for Codex:\nRename it\n")
      .completed({ type: "UserMessage", content: [{ type: "text", text: "and the test" }] })
      .call("request_user_input", {}, { result: JSON.stringify({ answers: { db: { answers: ["SQLite"] } } }) })
      .item({ ...userItem("Never push."), role: "developer" })
      .interrupt()
      .prompt(template);
    expect((await read(codex)).said).toEqual([
      ["user", "prompt", "Rename it"],
      ["user", "steering", "and the test"],
      ["user", "answer", "SQLite"],
      ["system", "interrupt", "interrupted"],
      ["agent", "brief", "Phase 2"],
    ]);
  });

  test("a local summary is no reply, and a failed turn is an error", async () => {
    const codex = codexSession().prompt("Go").reply("A cart was added.");
    codex.compaction("Another language model started to solve this problem. Its summary:\nA cart was added.");
    const { events } = await read(codex.event("task_complete", { error: { message: "rate limited" } }));
    expect(events.slice(1).map((event) => event.payload)).toEqual([
      { summaryGenerated: "A cart was added." },
      { text: "rate limited", error: true },
    ]);
  });
});
