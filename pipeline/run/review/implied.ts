import { impliedVerdict } from "../../insights/cards/ledger.ts";
import { REVIEW_BRANCH, VERDICT } from "../../model/card.ts";
import { isCardPath, readLedger } from "../../store/cards.ts";
import { listFiles } from "../../store/files.ts";
import { askGit, git } from "../../store/git.ts";
import { currentBranch, unfinishedOperation } from "../../store/repository.ts";
import type { Writer } from "../../store/writer.ts";
import type { RunContext } from "../context.ts";

/** The files under lessons/ that are as the last commit has them, and those of that commit that are not on disk. */
async function committedCards({ brain, repository }: Writer): Promise<{ clean: Set<string>; missing: string[] }> {
  const [tree, status] = await Promise.all([
    askGit(brain.dir, ["ls-tree", "-r", "-z", "--name-only", "HEAD", "lessons/"]),
    git(brain.dir, ["status", "--porcelain", "-z", "--no-renames", "--", "lessons"]),
  ]);
  const committed = (tree ?? "").split("\0").filter((file) => file !== "" && isCardPath(file));
  const changed = new Set(status.split("\0").map((entry) => entry.slice(3 + repository.prefix.length)));
  const present = new Set(listFiles(brain.dir, "lessons"));
  return {
    clean: new Set(committed.filter((file) => !changed.has(file))),
    missing: committed.filter((file) => !present.has(file)),
  };
}

/**
 * Writes a verdict for each card whose committed state no record has yet, and says whether none had to wait.
 * What a person has not committed must wait: another clone would get the verdict without the card, and take the card
 * for deleted.
 */
export async function recordImplied(writer: Writer, context: RunContext): Promise<boolean> {
  const at = context.now().toISOString();
  const due = readLedger(writer.brain.dir).cards.flatMap((card) => {
    const verdict = impliedVerdict(card, at);
    return verdict ? [{ file: card.file, verdict }] : [];
  });
  if (due.length === 0) return true;
  const branch = await currentBranch(writer.repository);
  if (branch === undefined || branch === REVIEW_BRANCH || unfinishedOperation(writer.repository)) return false;
  const { clean, missing } = await committedCards(writer);
  const ready = due.filter(({ file }) => (file === undefined ? missing.length === 0 : clean.has(file)));
  for (const { verdict } of ready) writer.addRecord(VERDICT, verdict);
  return ready.length === due.length;
}
