import type { Row } from "./rows.ts";

export interface Facet {
  /** Its name in the address. */
  name: string;
  label: string;
  /** Offered only once this other facet has a value. */
  within?: string;
  /** Works in an address, and is not offered. */
  hidden?: boolean;
  /** Other names by which an address may ask for a value. */
  aliases?: [alias: string, value: string][];
  /** For values that are not shown as they are. */
  labels?: [value: string, label: string][];
}

/**
 * What filters choose among. A row whose figures depend on the filters is made of several facts, such as a
 * session's work on one day with one model, and its figures are summed from those that pass.
 */
export interface Fact {
  /** YYYY-MM-DD. */
  day: string;
  /** Every day that it has work on, if `day` is not the only one. */
  days?: string[] | undefined;
  /** Its values for each facet, in the order of the facets. */
  values: string[][];
  /** The row that it is part of. Facts of one group count once in a facet's menu. */
  group?: string | number | undefined;
}

/** A row that is one fact. */
export interface Item extends Row, Fact {}

export interface Listing<Each extends Fact = Item> {
  /** What one row is called. */
  noun: string;
  facets: Facet[];
  items: Each[];
}

export interface Selection<Each extends Fact = Item> {
  items: Each[];
  /** For each facet: how many rows each value would give, with the other filters as they are. Empty if it has no menu. */
  counts: Map<string, number>[];
}

export function isFiltered({ facets }: Pick<Listing, "facets">, query: URLSearchParams): boolean {
  return [...facets.map(({ name }) => name), "from", "to"].some((name) => query.has(name));
}

/** Applies the filters in an address: one value for each facet, and the days `from` and `to`. */
export function select<Each extends Fact>({ facets, items }: Listing<Each>, query: URLSearchParams): Selection<Each> {
  const wanted = facets.map(
    ({ name, aliases }) => aliases?.find(([alias]) => alias === query.get(name))?.[1] ?? query.get(name),
  );
  const [from, to] = [query.get("from") || "", query.get("to") || "9999"];
  const passed: Each[] = [];
  const rows = facets.map(({ hidden }, at) =>
    hidden && wanted[at] === null ? undefined : new Map<string, Set<unknown>>(),
  );
  for (const item of items) {
    if (!(item.days ?? [item.day]).some((day) => day >= from && day <= to)) continue;
    const missed = wanted.flatMap((value, facet) =>
      value === null || item.values[facet]?.includes(value) ? [] : facet,
    );
    if (missed.length === 0) passed.push(item);
    rows.forEach((byValue, facet) => {
      if (!byValue || missed.some((other) => other !== facet)) return;
      for (const value of item.values[facet] ?? [])
        byValue.set(value, (byValue.get(value) ?? new Set()).add(item.group ?? item));
    });
  }
  const counts = rows.map((byValue) => new Map([...(byValue ?? [])].map(([value, { size }]) => [value, size])));
  return { items: passed, counts };
}
