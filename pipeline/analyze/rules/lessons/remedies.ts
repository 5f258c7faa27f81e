import { isCheck } from "../shell/roles.ts";
import type { Call } from "../stretch.ts";
import type { Advice, Change } from "./change.ts";
import { code, invocation, sentence } from "./wording.ts";

interface Trap {
  /** In the failure's output. */
  sign: RegExp;
  /** In what was run from then until it worked. */
  cure: RegExp;
  subject: string;
  summary: string;
}

/** Well-known traps of common tools. Each counts only where the session shows both the trap and its cure. */
const TRAPS: Trap[] = [
  {
    sign: /already (?:used by worktree|checked out at)/,
    cure: /git (?:checkout -[bB]|switch -[cC]) \S{1,200} origin\//,
    subject: "git",
    summary:
      "In a git worktree, branch from the remote with `git checkout -b NAME origin/BASE`; a branch that another worktree holds cannot be checked out.",
  },
  {
    sign: /has no upstream branch/,
    cure: /git push .{0,100}(?:-u|--set-upstream)|git push -u/,
    subject: "git",
    summary: "Push a new branch with `git push -u origin HEAD`; plain `git push` has no upstream for it.",
  },
  {
    sign: /\(fetch first\)|\(non-fast-forward\)|divergent branches/,
    cure: /git pull .{0,100}--rebase|git pull --rebase|git rebase origin/,
    subject: "git",
    summary: "Run `git pull --rebase` before `git push`; others push to the same branch.",
  },
  {
    sign: /Terminal is dumb|problem with the editor|EDITOR unset/,
    cure: /GIT_EDITOR=|core\.editor=|--no-edit/,
    subject: "git",
    summary: "Set `GIT_EDITOR=true` for git commands that open an editor; the shell is not interactive.",
  },
  {
    sign: /externally-managed-environment/,
    cure: /venv|\buv /,
    subject: "pip",
    summary: "Install Python packages into a virtual environment; the system Python refuses `pip install`.",
  },
  {
    sign: /no matches found: /,
    cure: /['"][^'"\n]{0,200}[*?[]|\\[*?[]/,
    subject: "zsh",
    summary:
      "Quote arguments that contain `*`, `?` or `[`; the shell is zsh, which stops at a pattern that matches no file.",
  },
  {
    sign: /sed: (?:1: ".{0,200}(?:invalid command code|extra characters|undefined label|command \w expects)|-I or -i may not)/,
    cure: /sed -i (?:''|"")/,
    subject: "sed",
    summary: "Write `sed -i ''` to edit in place; this machine has BSD sed.",
  },
  {
    sign: /the input device is not a TTY/,
    cure: /docker/,
    subject: "docker",
    summary: "Run `docker` without `-t` (and `docker compose exec` with `-T`); the shell has no terminal.",
  },
  {
    sign: /token '&&' is not a valid statement separator/,
    cure: /;/,
    subject: "powershell",
    summary: "Separate commands with `;`, not `&&`; the shell is Windows PowerShell 5.",
  },
  {
    sign: /the literal "?\\n"? is not allowed/,
    cure: /\brg .{0,200}(?:-U|--multiline)|\brg -U/,
    subject: "rg",
    summary: "Pass `-U` to `rg` for a pattern that spans lines.",
  },
  {
    sign: /look-around, including look-ahead/,
    cure: /\brg .{0,200}(?:-P|--pcre2)|\brg -P/,
    subject: "rg",
    summary: "Pass `-P` to `rg` for a pattern with look-ahead or look-behind.",
  },
  {
    sign: /Identifier '\w{1,60}' has already been declared/,
    cure: /^\s{0,4}\((?:async )?(?:\(\) ?=>|function)/m,
    subject: "",
    summary: "Wrap each script for TOOL in a function that runs at once; top-level declarations persist between calls.",
  },
];

function textOf({ event: { payload } }: Call): string {
  return (
    payload.command ??
    Object.values(payload.arguments)
      .filter((value) => typeof value === "string")
      .join("\n")
  );
}

function knownTrap({ failed, fixed, between, output }: Change): Advice | undefined {
  const tried = [...between, fixed].map(textOf);
  const trap = TRAPS.find(({ sign, cure }) => sign.test(output) && tried.some((text) => cure.test(text)));
  const { toolName, command } = failed.event.payload;
  if (!trap || (trap.subject === "") !== (command === undefined)) return undefined;
  const tool = code(toolName);
  const summary = tool && trap.summary.replace("TOOL", tool);
  return { summary, level: "tool", subject: trap.subject || toolName, basis: "remedy" };
}

function addedArguments({ failed, fixed }: Change): [name: string, value: unknown][] {
  const before = failed.event.payload.arguments;
  return Object.entries(fixed.event.payload.arguments).filter(
    ([name, value]) => !Object.hasOwn(before, name) || (typeof value === "number" && value > Number(before[name])),
  );
}

function requiredArgument(change: Change): Advice | undefined {
  const { toolName, action } = change.failed.event.payload;
  if (change.failed.verdict.kind !== "bad_arguments" || action === "shell" || action === "edit") return undefined;
  const words = change.output.split(/\W+/);
  const name = addedArguments(change).find(([added]) => words.includes(added))?.[0];
  if (!name || !/required|missing|undefined/i.test(change.output)) return undefined;
  const summary = sentence`Pass ${code(name)} to ${code(toolName)}, which rejects a call without it.`;
  return { summary, level: "tool", subject: toolName, basis: "remedy" };
}

/** The same command, with more time or with leave from the person. */
function moreRoom(change: Change): Advice | undefined {
  const { step, kind } = change.failed.verdict;
  const again = change.fixed.steps.find(({ name }) => name === step?.name);
  if (!step || !again || step.role === "look" || (step.verb === "" && step.role === "other")) return undefined;
  const added = addedArguments(change).map(([name, value]) => `${name} ${value}`);
  const task = code(invocation(step));
  if (added.some((one) => /escalat/i.test(one) && !one.endsWith("false")) && /^(?:network|permission)$/.test(kind)) {
    const reason = kind === "network" ? "the sandbox has no network" : "the sandbox blocks it";
    return {
      summary: sentence`Ask for approval to run ${task} outside the sandbox; ${reason}.`,
      level: "tool",
      subject: step.program,
    };
  }
  if (
    kind !== "timeout" ||
    step.args.join() !== again.args.join() ||
    !(isCheck(step) || step.role === "install") ||
    !added.some((one) => /^timeout/i.test(one))
  )
    return undefined;
  return { summary: sentence`Give ${task} a longer timeout than the default; it is slow here.` };
}

export function remedyAdvice(change: Change): Advice | undefined {
  return knownTrap(change) ?? requiredArgument(change) ?? moreRoom(change);
}
