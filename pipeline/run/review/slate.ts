import type { Motion } from "../../insights/cards/agenda.ts";
import type { CardRow } from "../../insights/cards/rows.ts";
import type { Proposal, Verdict } from "../../model/card.ts";
import type { BranchFile } from "./branch.ts";

/** `declined`: a reviewer deleted or rejected it on the branch. `settled`: decided on the data branch meanwhile. */
export type ProposalState = "new" | "waiting" | "edited" | "declined" | "settled";

export interface SlateItem {
  proposal: Proposal;
  state: ProposalState;
  /** Its file on the branch. */
  file?: BranchFile | undefined;
  row?: CardRow | undefined;
  /** The grounds for it today. */
  motion?: Motion | undefined;
}

/** What the review branch is to hold next. */
export interface Slate {
  items: SlateItem[];
  /** Files to change on the branch: the id of the new content, or undefined to remove the file. */
  changes: Map<string, string | undefined>;
  /** Rejections that reviewers made on the branch. */
  verdicts: Verdict[];
  /** Proposals that have to wait for room. */
  queued: number;
}

export function isOpen({ state }: { state: ProposalState }): boolean {
  return state !== "declined" && state !== "settled";
}
