import { describe, expect, test } from "vitest";
import { type CodexSession, codexSession } from "../support/sessions/index.ts";
import { read } from "./reading.ts";

const PATCH =
  "*** Begin Patch\n*** Update File: a.ts\n*** Move to: b.ts\n@@\n-x\n+y\n*** Delete File: c.ts\n*** End Patch";
const RUNNING = "Wall time: 1 seconds\nProcess running with session ID 42\nOutput:\n";
const run = (cmd: string) => `text(await tools.exec_command({cmd:${JSON.stringify(cmd)}}));`;
const scriptOutput = (state: string, ...parts: string[]) =>
  [`Script ${state}\nWall time 0.1 seconds\nOutput:\n`, ...parts].map((text) => ({ type: "input_text", text }));
const executed = (id: string, command: string, exit_code: number) => ({
  type: "CommandExecution",
  id,
  command: ["/bin/bash", "-c", command],
  exit_code,
  aggregated_output: `from ${command}`,
});

async function failures(codex: CodexSession) {
  return (await read(codex)).calls.filter((call) => call.status === "failed");
}

describe("outputs", () => {
  test.each([
    [
      '{"output":"no","metadata":{"exit_code":2,"duration_seconds":0.5}}',
      "failed",
      { exitCode: 2, result: "no", duration: 500 },
    ],
    ["Exit code: 1\nWall time: 1 seconds\nOutput:\nno", "failed", { exitCode: 1, result: "no" }],
    ["Chunk ID: a\nProcess exited with code 0\nOutput:\nerror\nExit code: 1", "completed", { exitCode: 0 }],
    [`${RUNNING}Process exited with code 1`, "completed", { result: "Process exited with code 1" }],
    [
      "failed in sandbox X: denied, exit code: 2, stderr: no",
      "failed",
      { exitCode: 2, result: expect.stringContaining("sandbox") },
    ],
    ["execution error: No such file", "failed", {}],
    ["error: invalid hunk", "failed", {}],
    ["failed to parse function arguments: x", "failed", {}],
    ["exec_command failed: x", "failed", {}],
    ["unsupported call: x", "failed", {}],
  ])("%j", async (result, status, payload) => {
    const { calls } = await read(codexSession().call("shell", { command: ["bash", "-lc", "make all"] }, { result }));
    expect(calls).toMatchObject([{ status, payload: { command: "make all", ...payload } }]);
  });

  test.each([
    ["exec command rejected by user", "refused"],
    ["aborted", "interrupted"],
    ["aborted by user after 1.4s", "interrupted"],
  ])("%j is a stop", async (result, stopped) => {
    expect(await failures(codexSession().call("shell", {}, { result }))).toMatchObject([{ stopped }]);
  });

  test("another tool's text is no failure, but its flag is", async () => {
    const codex = codexSession().call("mcp__logs__tail", {}, { result: "error: in the log" });
    codex.call("mcp__logs__tail", {}, { pending: true });
    codex.event("mcp_tool_call_end", { call_id: codex.callIds[1], result: { Err: "down" } }).output("down");
    expect(await failures(codex)).toMatchObject([{ call_id: codex.callIds[1] }]);
  });
});

describe("requests", () => {
  test.each([
    ["apply_patch", PATCH],
    ["apply_patch", { input: PATCH }],
    ["shell", { command: ["apply_patch", PATCH] }],
    ["shell", { command: ["bash", "-lc", `apply_patch <<'P'\n${PATCH}`] }],
    ["exec", `await tools.apply_patch(${JSON.stringify(PATCH)})`],
  ])("a patch carried by %s", async (name, args) => {
    const [{ payload }] = (await read(codexSession().call(name, args))).calls;
    expect(payload).toMatchObject({ action: "edit", paths: ["a.ts", "b.ts", "c.ts"], arguments: { patch: PATCH } });
  });

  test("a list of words is one command, and broken arguments are kept as text", async () => {
    const codex = codexSession().call("shell", { command: ["rg", "two words", "src"] });
    codex
      .item({ type: "function_call", name: "lookup", call_id: "c", arguments: '{"a":' })
      .plan(["Ship", "in_progress"]);
    expect((await read(codex)).calls.map((call) => call.payload)).toMatchObject([
      { command: "rg 'two words' src" },
      { arguments: { input: '{"a":' } },
      { action: "plan", plan: [{ step: "Ship", status: "in_progress" }] },
    ]);
  });

  test("a person's own command counts once", async () => {
    const text = "<user_shell_command>\n<command>\nmake\n</command>\n<result>\nExit code: 2\nOutput:\nno\n</result>";
    const codex = codexSession().completed({ ...executed("u", "make", 2), source: "user_shell" });
    codex.item({ type: "message", role: "user", content: [{ text }] });
    expect((await read(codex)).calls).toMatchObject([{ source: "user", payload: { command: "make", exitCode: 2 } }]);
  });
});

describe("a failure counts once", () => {
  test("with an item and an output", async () => {
    const codex = codexSession().prompt("Go").shell("make", { pending: true });
    codex.completed(executed(codex.callIds[0], "make", 2)).output("Process exited with code 2\nOutput:\nno");
    expect(await failures(codex)).toMatchObject([{ call_id: codex.callIds[0], payload: { result: "no" } }]);
  });

  test.each([
    ["before", 0],
    ["during", 1],
    ["after", 1],
  ])("when a process ends and its item comes %s the poll", async (when, index) => {
    const codex = codexSession().prompt("Go").call("exec_command", { cmd: "make" }, { result: RUNNING });
    const item = (now: string) => now === when && codex.completed(executed(codex.callIds[0], "make", 2));
    item("before");
    codex.call("write_stdin", { session_id: 42, chars: "" }, { pending: true });
    item("during");
    codex.output("Wall time: 1 seconds\nProcess exited with code 2\nOutput:\nno");
    item("after");
    expect(await failures(codex)).toMatchObject([{ call_id: codex.callIds[index], payload: { exitCode: 2 } }]);
  });

  test("in a script that says it completed", async () => {
    const codex = codexSession()
      .prompt("Go")
      .call("exec", run("ls") + run("make"), { pending: true });
    codex.completed(executed("exec-1", "ls", 0)).completed(executed("exec-2", "make", 2));
    codex.output(scriptOutput("completed", '{"exit_code":2,"output":"no"}'));
    expect(await failures(codex)).toMatchObject([{ payload: { command: "make", result: "from make" } }]);
  });

  test("when a script's command ends turns later", async () => {
    const codex = codexSession()
      .prompt("Go")
      .call("exec", run("make"), { result: "Script running with cell ID 7\nOutput:\n" });
    const { turn } = codex;
    codex.prompt("On").call("exec", run("make"), { pending: true });
    codex.event("item_completed", { turn_id: turn, item: executed("exec-1", "make", 2) });
    codex.call("wait", {}, { pending: true }).output(scriptOutput("completed", '{"exit_code":2,"output":"no"}'));
    expect(await failures(codex)).toMatchObject([{ call_id: codex.callIds[0], payload: { command: "make" } }]);
  });

  test("when a script throws", async () => {
    const codex = codexSession()
      .call("exec", "boom()", { pending: true })
      .output(scriptOutput("failed", "Error: boom"));
    expect(await failures(codex)).toMatchObject([{ payload: { result: "Error: boom" } }]);
  });

  test("without items, a script's exit code is what it printed, or unknown", async () => {
    const codex = codexSession({ history: "legacy" });
    codex
      .call("exec", run("make"), { pending: true })
      .output(scriptOutput("completed", '{"exit_code":2,"output":"no"}'));
    codex.call("exec", run("make"), { pending: true }).output(scriptOutput("completed", "no"));
    expect((await read(codex)).calls.map(({ payload }) => [payload.exitCode, payload.result])).toEqual([
      [2, "no"],
      [undefined, "no"],
    ]);
  });
});
