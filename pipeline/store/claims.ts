import { compareText } from "../model/words.ts";
import type { CatalogEntry } from "./catalog-entry.ts";

/** Of the nodes that hold an event, the one whose claim sorts first owns it. */
export type Claimant = CatalogEntry & { claim: string };

/**
 * Sorts nodes by their claims. A fork that does not say so begins at the same moment as its original;
 * of such threads, the one that ended first is taken for the original.
 */
export function inClaimOrder(entries: readonly CatalogEntry[]): Claimant[] {
  const claimants = [...Map.groupBy(entries, ({ origin }) => origin)].flatMap(([origin, family]) => {
    const byEnd = family.toSorted((a, b) => compareText(a.endedAt, b.endedAt) || compareText(a.id, b.id));
    const lastToEnd = [...new Set(byEnd.reverse().map(({ thread }) => thread))];
    const ranks = new Map(lastToEnd.reverse().map((thread, rank) => [thread, String(rank).padStart(9, "0")]));
    return family.map((entry) => ({
      ...entry,
      claim: [origin, ranks.get(entry.thread), entry.endedAt, entry.id].join(" "),
    }));
  });
  return claimants.sort((a, b) => compareText(a.claim, b.claim));
}
