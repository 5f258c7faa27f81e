import type { Db } from "../../db/connection.ts";
import { compareText } from "../../model/words.ts";
import { type DevCommand, devCommands, PURPOSES } from "./commands.ts";

/** The runs of one command in one node. */
export interface CommandRun extends Omit<DevCommand, "decisive"> {
  successes: number;
  /** When it last ran. */
  at: string;
  /** The error type, if the last run failed and nothing resolved that. */
  failure?: string | undefined;
  /** Whether the last run failed because the command is not there. */
  gone?: boolean;
}

interface Call {
  seq: number;
  timestamp: string;
  status: string;
  command: string | null;
}

const KEY_COMMANDS = 8;
const PER_PURPOSE = 2;
const RISKS = 4;

/** Spares the parser the many lines that only look around. */
const MAY_BE_DEV =
  /\b(?:test|build|lint|check|install|sync|ci|fmt|format|vet|clippy|make|tsc|mypy|pyright|jest|mocha|tox|black|prettier|rubocop|flake8|compile|package|verify|e2e|types|restore|analyze|pre-commit)|test\b|spec\b|lint\b|unit\b/;
const SOUNDS_BAD = /(?<!\b(?:0|no) |\w)(?:errors?|fail(?:ed|ures?|ing)?|not found|ERR!|panic|traceback|missing)\b/i;
const SOUNDS_GOOD = /\b(?:pass(?:ed|ing)?|ok|success(?:ful(?:ly)?)?|built|complete!?|finished)\b/i;

/** Behind a pipe the exit status is lost, so only output that says so counts as success. */
function outputShowsSuccess(db: Db, nodeId: string, seq: number): boolean {
  const sql = "SELECT payload ->> 'result' FROM activity_events WHERE node_id = ? AND seq = ?";
  const result = db.column<string | null>(sql, nodeId, seq)[0] ?? "";
  return SOUNDS_GOOD.test(result) && !SOUNDS_BAD.test(result);
}

/** How a node's development commands fared, in the order of their last runs. */
export function commandRuns(db: Db, nodeId: string, folder: string): CommandRun[] {
  const calls = db.all<Call>(
    `SELECT seq, timestamp, status, payload ->> 'command' AS command FROM activity_events
     WHERE node_id = ? AND action = 'shell' AND status != 'pending' AND stopped IS NULL
       AND payload ->> '$.arguments.run_in_background' IS NOT TRUE ORDER BY seq`,
    nodeId,
  );
  const errors = db.all<{ seq: number; error_type: string; resolved_seq: number | null }>(
    "SELECT seq, error_type, resolved_seq FROM tool_errors WHERE node_id = ?",
    nodeId,
  );
  const errorAt = new Map(errors.map((error) => [error.seq, error]));
  const runs = new Map<string, CommandRun>();
  for (const { seq, timestamp: at, status, command: line } of calls) {
    const found = line && MAY_BE_DEV.test(line) ? devCommands(line, folder) : [];
    const error = errorAt.get(seq);
    const failed = status === "failed" || error !== undefined;
    // In a chain that failed, any of the commands may be to blame.
    const judged = failed && found.length > 1 ? [] : found;
    for (const { decisive, ...dev } of judged) {
      if (failed ? !error : !decisive && !outputShowsSuccess(db, nodeId, seq)) continue;
      const successes = (runs.get(dev.command)?.successes ?? 0) + (failed ? 0 : 1);
      const failure = error?.resolved_seq === null ? error.error_type : undefined;
      runs.delete(dev.command);
      runs.set(dev.command, { ...dev, successes, at, failure, gone: error?.error_type === "missing_dependency" });
    }
  }
  return [...runs.values()];
}

/** One entry for each command over several nodes, in the order of their last runs. */
function merged(runs: readonly CommandRun[]): CommandRun[] {
  const byCommand = new Map<string, CommandRun>();
  for (const run of runs.toSorted((a, b) => compareText(a.at, b.at))) {
    const successes = run.successes + (byCommand.get(run.command)?.successes ?? 0);
    byCommand.delete(run.command);
    byCommand.set(run.command, { ...run, successes });
  }
  return [...byCommand.values()];
}

/** A run of one test file says less about the project than a run of all. */
function narrowness({ command, base }: CommandRun): number {
  const args = command.slice(command.lastIndexOf(base) + base.length).split(" ");
  return args.filter((word) => !/^(?:|run|-.*|\.(?:\/\.\.\.)?)$/.test(word)).length;
}

/** The most general form of each command that has worked, and the most used of those for each purpose. */
export function keyCommands(runs: readonly CommandRun[]): string[] {
  const working = merged(runs).filter(({ successes, gone }) => successes > 0 && !gone);
  const families = [...Map.groupBy(working, ({ base }) => base).values()].flatMap((forms) => {
    const [best] = forms.sort(
      (a, b) => narrowness(a) - narrowness(b) || b.successes - a.successes || a.command.length - b.command.length,
    );
    return best ? { ...best, successes: forms.reduce((sum, { successes }) => sum + successes, 0) } : [];
  });
  families.sort((a, b) => b.successes - a.successes || compareText(b.at, a.at));
  return PURPOSES.flatMap((wanted) => families.filter(({ purpose }) => purpose === wanted).slice(0, PER_PURPOSE))
    .map(({ command }) => command)
    .slice(0, KEY_COMMANDS);
}

/** The commands that failed last time, unless a later and no narrower run for the same purpose passed. */
export function failingCommands(runs: readonly CommandRun[]): string[] {
  const all = merged(runs);
  const clears = (later: CommandRun, run: CommandRun): boolean =>
    later.purpose === run.purpose && later.successes > 0 && !later.failure && narrowness(later) <= narrowness(run);
  return all
    .filter((run, at) => run.failure && !all.slice(at + 1).some((later) => clears(later, run)))
    .slice(-RISKS)
    .map(({ command, failure }) => `${command} failed when last run (${failure?.replaceAll("_", " ")})`);
}
