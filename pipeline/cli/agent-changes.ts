import { Argument, type Command } from "commander";
import { applyChanges, type Change, diffOf, isChange } from "../agents/install/index.ts";
import { AGENTS } from "../model/session.ts";
import type { Output } from "./output.ts";

const DONE = { create: "Created", change: "Changed", remove: "Removed" };

function actionOf({ before, after }: Change): keyof typeof DONE {
  return before === undefined ? "create" : after === undefined ? "remove" : "change";
}

/** What `install` and `uninstall` both take. */
export function withAgent(command: Command): Command {
  return command
    .addArgument(new Argument("<agent>", "the agent").choices(AGENTS))
    .option("--dry-run", "show the changes and make none");
}

/** Makes the changes, unless it is a dry run, and shows them. */
export function carryOut(
  output: Output,
  planned: readonly Change[],
  dryRun: boolean,
  closing: { changed: string; same: string },
): void {
  if (!dryRun) applyChanges(planned);
  const changes = planned
    .filter(isChange)
    .map((change) => ({ file: change.file, action: actionOf(change), diff: diffOf(change) }));
  const last =
    changes.length === 0 ? closing.same : dryRun ? "This was a dry run: nothing was written." : closing.changed;
  output.result({ dry_run: dryRun, changes }, [
    ...changes.flatMap(({ file, action, diff }) => [`${dryRun ? `Would ${action}` : DONE[action]} ${file}:`, diff, ""]),
    last,
  ]);
}
