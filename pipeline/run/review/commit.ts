import { BALLOT, type Ballot } from "../../model/card.ts";
import { stableId } from "../../model/ids.ts";
import { plural } from "../../model/words.ts";
import { commitTree, treeWith } from "../../store/commit.ts";
import { git } from "../../store/git.ts";
import { encodeRecord } from "../../store/records.ts";
import type { Repository } from "../../store/repository.ts";
import { BALLOT_TRAILER } from "./branch.ts";
import type { Starting } from "./plan.ts";
import { TREE_TRAILER } from "./refs.ts";
import type { Slate } from "./slate.ts";

function sameProposals(a: Ballot, b: Ballot): boolean {
  return encodeRecord(BALLOT, { ...a, at: b.at }).text === encodeRecord(BALLOT, b).text;
}

/**
 * The commit that the review branch should point at: its tip if that holds the slate already, and undefined if there
 * is nothing to review. An open review only ever grows, so every commit of a reviewer stays on it.
 */
export async function commitSlate(
  repository: Repository,
  slate: Slate,
  { at, data, branch, afresh }: Starting,
): Promise<string | undefined> {
  const from = afresh ? undefined : branch;
  const proposals = slate.items.map(({ proposal }) => proposal);
  if (!from?.ballot && proposals.length === 0) return undefined;
  const round = from?.ballot?.round ?? stableId(data.commit, at, ...proposals.map(({ card }) => card));
  const ballot = { at, round, proposals };
  const changes = new Map([...slate.changes].filter(([path, blob]) => (from ?? data).blobs.get(path) !== blob));
  if (from?.ballot && from.ballotPath && changes.size === 0 && sameProposals(from.ballot, ballot)) return from.tip;

  const { file, text } = encodeRecord(BALLOT, ballot);
  if (from?.ballotPath) changes.set(from.ballotPath, undefined);
  changes.set(file, (await git(repository.root, ["hash-object", "-w", "--stdin"], { input: text })).trim());
  const parent = from?.tip ?? data.commit;
  const entries = [...changes].map(
    ([path, blob]) => `${blob ? `100644 ${blob}` : `0 ${"0".repeat(parent.length)}`} 0\t${repository.prefix}${path}`,
  );
  const tree = await treeWith(repository, parent, entries);
  const added = slate.items.filter(({ state }) => state === "new" || !from).length;
  const subject = added > 0 ? `Propose ${plural(added, "lesson")}` : "Update the proposed lessons";
  return commitTree(repository, tree, [parent], `${subject}\n\n${BALLOT_TRAILER}: ${file}\n${TREE_TRAILER}: ${tree}`);
}
