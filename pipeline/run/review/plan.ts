import type { Db } from "../../db/connection.ts";
import { ownerOfEvent } from "../../db/load/events.ts";
import { Agenda, type Motion } from "../../insights/cards/agenda.ts";
import { parseCard, renderCard, withStatus } from "../../insights/cards/card-file.ts";
import { cardPath } from "../../insights/cards/card-path.ts";
import { draftCard } from "../../insights/cards/draft.ts";
import { storedScope } from "../../insights/cards/rows.ts";
import type { Proposal } from "../../model/card.ts";
import type { Ledger } from "../../store/cards.ts";
import { git } from "../../store/git.ts";
import type { Writer } from "../../store/writer.ts";
import { type Blobs, type DataHead, proposedFiles, type ReviewBranch, readBlob } from "./branch.ts";
import { carry, type Situation } from "./carry.ts";
import { isOpen, type Slate } from "./slate.ts";

const NEW_STATUS = { retire: "retired", resolve: "resolved", restore: "accepted" } as const;

export interface Starting {
  at: string;
  ledger: Ledger;
  data: DataHead;
  branch: ReviewBranch | undefined;
  afresh: boolean;
}

type Written = Pick<Proposal, "path" | "anchors"> & { content: string };

function newCard({ row, lessons }: Motion, taken: string[]): Written {
  const draft = draftCard(row.id, storedScope(row), lessons);
  return { ...draft, path: cardPath(draft, taken), content: renderCard(draft) };
}

/** Undefined while the branch's copy of the card is not the data branch's: a change on top of it would conflict. */
async function changedCard(writer: Writer, motion: Motion, data: DataHead, files: Blobs): Promise<Written | undefined> {
  const { action, row, reason } = motion;
  const blob = data.blobs.get(row.file ?? "");
  if (action === "add" || row.file === null || blob === undefined || files.get(row.file) !== blob) return undefined;
  const content = withStatus(await readBlob(writer.repository, blob), NEW_STATUS[action], reason);
  return { path: row.file, anchors: [], content };
}

function filesAfter(base: Blobs, { changes }: Slate): Blobs {
  const entries = [...new Map([...base, ...changes])];
  return new Map(entries.flatMap(([path, blob]) => (blob === undefined ? [] : [[path, blob]])));
}

/** Works out what the review branch should hold. It stores the new files' contents in git, and moves nothing. */
export async function planSlate(
  writer: Writer,
  db: Db,
  { at, ledger, data, branch, afresh }: Starting,
): Promise<Slate> {
  const { repository, brain } = writer;
  const agenda = new Agenda(db, ledger.cards, brain.config.review.sessions);
  const known = new Map(ledger.cards.map((card) => [card.id, card]));
  const hasEvent = (key: string): boolean => ownerOfEvent(db, key) !== undefined;
  const situation: Situation = { at, data, known, agenda, changes: agenda.changes(), afresh, hasEvent };
  const slate: Slate = { items: [], changes: new Map(), verdicts: [], queued: 0 };
  if (branch?.ballot) {
    const files = await proposedFiles(repository, branch, data);
    for (const proposal of branch.ballot.proposals) carry(slate, proposal, files.get(proposal), situation);
  }

  const listed = new Set([...slate.items.map(({ proposal }) => proposal), ...slate.verdicts].map(({ card }) => card));
  const additions = [...agenda.rows.values()].flatMap((row) => agenda.addition(row) ?? []);
  // A card in force that is wrong does more harm than a missing one, so changes come first.
  for (const motion of [...situation.changes, ...additions].filter(({ row }) => !listed.has(row.id))) {
    if (slate.items.filter(isOpen).length >= brain.config.review.limit) {
      slate.queued++;
      continue;
    }
    const { action, row, reason } = motion;
    const files = filesAfter(afresh || !branch ? data.blobs : branch.blobs, slate);
    const taken = [...files.keys(), ...data.blobs.keys(), ...slate.items.map(({ proposal }) => proposal.path)];
    const written =
      action === "add"
        ? newCard(motion, [...taken, ...ledger.cards.flatMap(({ file }) => file ?? [])])
        : await changedCard(writer, motion, data, files);
    const parsed = written && parseCard(written.path, written.content);
    if (!written || !parsed || !("card" in parsed)) continue;
    const { path, anchors, content } = written;
    const blob = (await git(repository.root, ["hash-object", "-w", "--stdin"], { input: content })).trim();
    const { scope, text } = parsed.card;
    const proposal = { at, card: row.id, path, scope, text, anchors, action, reason, blob };
    slate.items.push({ proposal, state: "new", file: { ...parsed, blob, content }, row, motion });
    slate.changes.set(path, blob);
  }
  return slate;
}
