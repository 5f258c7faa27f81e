import { readDatabase } from "../../db/connection.ts";
import { type CardRow, cardRows } from "../../insights/cards/rows.ts";
import type { CardStatus } from "../../model/card.ts";
import type { Brain } from "../../store/brain.ts";
import type { RunContext } from "../context.ts";
import { ensureDatabase } from "../database.ts";

/** What needs a decision comes first. */
const ORDER: CardStatus[] = ["proposed", "candidate", "accepted", "retired", "resolved", "rejected"];

export interface ListOptions {
  status?: CardStatus | undefined;
  /** Part of the name of a project, model or tool. */
  scope?: string | undefined;
}

export type ListedCard = Omit<CardRow, "from_person"> & { from_person: boolean };

export async function listCards(brain: Brain, options: ListOptions, context: RunContext): Promise<ListedCard[]> {
  await ensureDatabase(brain, context);
  const wanted = options.scope?.toLowerCase() ?? "";
  return readDatabase(brain.dir, cardRows)
    .filter(({ status }) => status === (options.status ?? status))
    .filter(({ scope, subject }) => `${scope} ${subject ?? ""}`.toLowerCase().includes(wanted))
    .sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status))
    .map((row) => ({ ...row, from_person: row.from_person === 1 }));
}
