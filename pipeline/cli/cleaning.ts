import type { Settled } from "../run/change.ts";
import type { EditedFiles } from "../run/upkeep/edits.ts";
import { closingLines } from "./closing.ts";
import type { Output } from "./output.ts";

const LISTED = 20;

const PURGE = [
  "Git's history still holds the old text. What was never pushed stays on this machine; to purge what was:",
  '  1. Run "pi-brain sync".',
  "  2. git checkout --orphan purged && git commit -m 'Start the history afresh' && git branch -M BRANCH",
  "     (Beside code, use git filter-repo on the brain's folder instead.)",
  "  3. git push --force REMOTE BRANCH, and delete the branch brain/lessons there and here.",
  "  4. git reflog expire --expire=now --all && git gc --prune=now, in every clone after its next sync.",
  "Backups, built sites, pull requests and the agents' own files keep their copies. See docs/upkeep.md.",
];

function listed(verb: string, files: readonly string[]): string[] {
  const more = files.length > LISTED ? [`  and ${files.length - LISTED} more; --json lists them all`] : [];
  return [...files.slice(0, LISTED).map((file) => `  ${verb} ${file}`), ...more];
}

/** How `forget` and `redact` end: the files, what history still holds, and the state of the brain. */
export function cleaningLines(output: Output, result: Settled & EditedFiles & { dry_run: boolean }): string[] {
  const { written, removed, dry_run } = result;
  return [
    ...listed("remove", removed),
    ...listed("write ", written),
    ...(written.length + removed.length > 0 && !dry_run ? PURGE : []),
    ...closingLines(output, result),
    ...(dry_run ? ["This was a dry run: nothing was written."] : []),
  ];
}
