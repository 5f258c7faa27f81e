import type { Proposal, Verdict } from "../../model/card.ts";
import { compareText } from "../../model/words.ts";
import type { KnownCard } from "./ledger.ts";

export interface CardEvent {
  at: string;
  event: "proposed" | "edited" | Verdict["status"];
  /** In pi-brain's own words, so it may be shown at any publish level. */
  note?: string | undefined;
}

function proposalEvents({ proposals, merged }: KnownCard): CardEvent[] {
  // Until a merge answers it, a proposal is the same one, whichever machines made it and however often.
  const question = ({ action, at }: Proposal): string =>
    `${action} ${merged.filter((answered) => answered.action === action && answered.at < at).length}`;
  const inOrder = proposals.toSorted((a, b) => compareText(a.at, b.at));
  return [...Map.groupBy(inOrder, question).values()]
    .flatMap((same) => same.slice(0, 1))
    .map(({ at, action }) => ({ at, event: "proposed", note: action === "add" ? undefined : `to ${action} it` }));
}

function verdictEvent(card: KnownCard, { at, status, text, via }: Verdict, before?: Verdict): CardEvent {
  if (status !== "accepted") return { at, event: status, note: via === "branch" ? "on the review branch" : undefined };
  if (before?.status === "accepted") return { at, event: "edited" };
  if (before) return { at, event: "accepted" };
  const offered = card.proposals.filter(({ action }) => action === "add");
  if (offered.length === 0) return { at, event: "accepted", note: via === "files" ? "written by hand" : undefined };
  const reworded = offered.every((proposal) => proposal.text !== text);
  return { at, event: "accepted", note: reworded ? "in the reviewer's words" : undefined };
}

export function historyOf(card: KnownCard): CardEvent[] {
  const verdicts = card.verdicts.map((verdict, at) => verdictEvent(card, verdict, card.verdicts[at - 1]));
  return [...proposalEvents(card), ...verdicts].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

/** When the card last came into force. Rewording it does not start the clock again. */
export function acceptedAt({ verdicts }: KnownCard): string | undefined {
  return verdicts.findLast(({ status }, at) => status === "accepted" && verdicts[at - 1]?.status !== "accepted")?.at;
}
