import { describe, expect, test } from "vitest";
import { claudeSession } from "../support/sessions/index.ts";
import { read } from "./reading.ts";

describe("calls", () => {
  test.each([
    ["Exit code 127\nnot found", { payload: { exitCode: 127, result: "not found" } }],
    ["<tool_use_error>File has not been read</tool_use_error>", { payload: { result: "File has not been read" } }],
    ["gone<system-reminder>Mind.</system-reminder>", { payload: { result: "gone" } }],
    ["The user doesn't want to proceed with this tool use.", { stopped: "refused" }],
    ["User chose to stay in plan mode", { stopped: "refused" }],
    ["<tool_use_error>Sibling tool call errored</tool_use_error>", { stopped: "cancelled" }],
    ["Exit code 137\n[Request interrupted by user for tool use]", { stopped: "interrupted" }],
  ])("the flagged result %j", async (result, expected) => {
    const { calls } = await read(claudeSession().shell("x", { result, failed: true }));
    expect(calls).toMatchObject([{ status: "failed", result_line: 2, ...expected }]);
  });

  test("an unflagged result is no failure, whatever it says", async () => {
    const { calls } = await read(claudeSession().shell("cat log", { result: "Exit code 1\nError" }));
    expect(calls).toMatchObject([{ status: "completed", payload: { result: "Exit code 1\nError", duration: 5000 } }]);
  });

  test("a person's own command gets its output", async () => {
    const claude = claudeSession().user("<bash-input>pwd</bash-input>").user("<bash-stdout>/srv</bash-stdout>");
    expect((await read(claude)).calls).toMatchObject([{ source: "user", payload: { command: "pwd", result: "/srv" } }]);
  });

  test("each plan call holds the whole list", async () => {
    const claude = claudeSession()
      .plan(["Read", "completed"])
      .call("TaskCreate", { subject: "Build" }, { result: "Task #7 created successfully" })
      .call("TaskCreate", { subject: "Ship" }, { result: "Task #8 created successfully" })
      .call("TaskUpdate", { taskId: "7", status: "in_progress" })
      .call("TaskUpdate", { taskId: "8", status: "deleted" })
      .call("ExitPlanMode", { plan: "# Steps" });
    const { calls } = await read(claude);
    expect(calls.map(({ payload }) => payload.plan?.map(({ step, status }) => `${step} ${status}`))).toEqual([
      ["Read completed"],
      ["Build pending"],
      ["Build pending", "Ship pending"],
      ["Build in_progress", "Ship pending"],
      ["Build in_progress"],
      undefined,
    ]);
    expect(calls[5].payload).toMatchObject({ action: "plan", arguments: { plan: "# Steps" } });
  });

  test("timers and memory searches are kinds of their own", async () => {
    const claude = claudeSession()
      .call("ScheduleWakeup", { delaySeconds: 60, reason: "check the deploy" })
      .call("mcp__memory__search_nodes", { query: "deploy" }, { result: '{"entities":[{"name":"runbook"}]}' })
      .call("mcp__notes__lookup", { query: "deploy" })
      .call("mcp__memory__create_entities", {})
      .call("ToolSearch", { query: "memory" });
    expect((await read(claude, { memoryTools: ["mcp__notes__*"] })).calls).toMatchObject([
      {
        event_type: "schedule_timer",
        payload: { followUpTime: "2026-03-02T09:01:05.000Z", reasoning: "check the deploy" },
      },
      { event_type: "memory_search", payload: { query: "deploy", retrievedCount: 1, memoryIds: ["runbook"] } },
      { event_type: "memory_search" },
      { event_type: "tool_call" },
      { event_type: "tool_call" },
    ]);
  });
});
