import type { Agenda, Motion } from "../../insights/cards/agenda.ts";
import type { KnownCard } from "../../insights/cards/ledger.ts";
import type { Proposal } from "../../model/card.ts";
import type { BranchFile, DataHead } from "./branch.ts";
import type { Slate, SlateItem } from "./slate.ts";

export interface Situation {
  at: string;
  data: DataHead;
  known: ReadonlyMap<string, KnownCard>;
  agenda: Agenda;
  changes: readonly Motion[];
  /** Whether the branch starts again from the data branch, and does not go on from its own tip. */
  afresh: boolean;
  hasEvent(key: string): boolean;
}

function isRejected(file: BranchFile | undefined): boolean {
  return !file || ("card" in file && file.card.status === "rejected");
}

/** Makes the branch agree with a verdict on the data branch, so that merging it neither conflicts nor undoes that. */
function mirror(slate: Slate, { proposal, file }: SlateItem, card: KnownCard | undefined, data: DataHead): Proposal {
  const blob = data.blobs.get(card?.file ?? proposal.path);
  const isEdited = file?.blob !== proposal.blob && file?.blob !== blob;
  if (!file || (blob !== undefined && isEdited)) return proposal;
  slate.changes.set(file.file, undefined);
  if (blob !== undefined) slate.changes.set(card?.file ?? proposal.path, blob);
  return { ...proposal, blob: blob ?? proposal.blob };
}

function carryAddition(slate: Slate, item: SlateItem, { at, data, known, agenda, afresh, hasEvent }: Situation): void {
  const { proposal, file, row } = item;
  const card = known.get(proposal.card);
  const wasDeclinedHere = proposal.declined && !afresh && !card?.file && card?.verdicts.at(-1)?.via === "branch";
  if (card && (card.file !== undefined || card.status !== "proposed") && !wasDeclinedHere) {
    if (!afresh) slate.items.push({ ...item, state: "settled", proposal: mirror(slate, item, card, data) });
  } else if (!file || isRejected(file)) {
    if (!wasDeclinedHere) slate.verdicts.push({ ...proposal, at, status: "rejected", step: 1, via: "branch" });
    if (!afresh) slate.items.push({ ...item, state: "declined", proposal: { ...proposal, declined: true } });
  } else {
    const motion = row && agenda.addition({ ...row, status: "proposed" });
    const isForgotten = proposal.anchors.some(({ key }) => !hasEvent(key));
    const isWithdrawn = isForgotten || (!motion && item.state !== "edited");
    if (!isWithdrawn) slate.items.push({ ...item, motion });
    if (isWithdrawn !== afresh) slate.changes.set(file.file, isWithdrawn ? undefined : file.blob);
  }
}

function carryChange(slate: Slate, item: SlateItem, { data, known, changes, afresh }: Situation): void {
  const { proposal, file, state } = item;
  // A fresh start proposes the change again, on the card as it is now.
  if (afresh) return;
  const motion = changes.find(({ row, action }) => row.id === proposal.card && action === proposal.action);
  const card = known.get(proposal.card);
  if (file && "card" in file && file.card.status === card?.status) slate.items.push({ ...item, state: "declined" });
  else if (motion || state === "edited") slate.items.push({ ...item, motion });
  else mirror(slate, item, card, data);
}

/** Decides what becomes of a proposal that is on the branch already. What a reviewer did to it stands. */
export function carry(slate: Slate, proposal: Proposal, file: BranchFile | undefined, situation: Situation): void {
  const state = file?.blob === proposal.blob ? "waiting" : "edited";
  const item: SlateItem = { proposal, file, state, row: situation.agenda.rows.get(proposal.card) };
  (proposal.action === "add" ? carryAddition : carryChange)(slate, item, situation);
}
