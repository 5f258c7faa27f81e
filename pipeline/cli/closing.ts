import { describeProblem, type Problem } from "../model/errors.ts";
import { plural } from "../model/words.ts";
import type { Settled } from "../run/change.ts";
import type { Output } from "./output.ts";

const LISTED = 20;

export function sayProblems(output: Output, label: string, problems: readonly Problem[]): void {
  for (const problem of problems.slice(0, LISTED)) output.say(`${label} ${describeProblem(problem)}`);
  if (problems.length > LISTED) output.say(`${label} ${problems.length - LISTED} more; --json lists them all.`);
}

/** Warns of the brain's invalid files, and gives the lines that end every command that writes. */
export function closingLines(output: Output, settled: Settled): string[] {
  const { brain, commit, waiting, remote, unpushed, uncommitted, problems } = settled;
  sayProblems(output, "Not loaded:", problems);
  const pushState =
    unpushed > 0 ? `${plural(unpushed, "commit")} not pushed; "pi-brain sync" pushes` : "nothing to push";
  const lines = [
    `Brain: ${brain} (${commit ? `commit ${commit.slice(0, 7)}` : "no commit"}; ${remote ? pushState : "no remote, so nothing is pushed"})`,
  ];
  if (waiting) lines.push(`Written but not committed: ${waiting}, and run "pi-brain ingest".`);
  else if (uncommitted > 0)
    lines.push(`Left as you have it: ${plural(uncommitted, "uncommitted change")} in the brain.`);
  return lines;
}
