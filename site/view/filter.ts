import type { Row } from "./rows.ts";

export interface Facet {
  /** Its name in the address. */
  name: string;
  label: string;
  /** Offered only once this other facet has a value. */
  within?: string;
  /** For values that are not shown as they are. */
  labels?: [value: string, label: string][];
}

export interface Item extends Row {
  /** The item's values for each facet, in the order of the facets. */
  values: string[][];
}

export interface Listing {
  /** What one item is called. */
  noun: string;
  facets: Facet[];
  items: Item[];
}

export interface Selection {
  items: Item[];
  /** For each facet: how many items each value would give, with the other filters as they are. */
  counts: Map<string, number>[];
}

/** Applies the filters in an address: one value for each facet, and the days `from` and `to`. */
export function select({ facets, items }: Listing, query: URLSearchParams): Selection {
  const wanted = facets.map(({ name }) => query.get(name));
  const [from, to] = [query.get("from"), query.get("to")];
  const selection: Selection = { items: [], counts: facets.map(() => new Map()) };
  for (const item of items) {
    if ((from && item.day < from) || (to && item.day > to)) continue;
    const missed = wanted.flatMap((value, facet) =>
      value === null || item.values[facet]?.includes(value) ? [] : facet,
    );
    if (missed.length === 0) selection.items.push(item);
    selection.counts.forEach((counts, facet) => {
      if (missed.some((other) => other !== facet)) return;
      for (const value of item.values[facet] ?? []) counts.set(value, (counts.get(value) ?? 0) + 1);
    });
  }
  return selection;
}
