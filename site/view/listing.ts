import { type Facet, type Listing, select } from "./filter.ts";
import { oneLine, plural, whole } from "./format.ts";
import { type Html, html } from "./html.ts";
import { changed, onPage, pageOf, pager } from "./pager.ts";
import { rowList } from "./rows.ts";

/** Rarer values appear as other filters narrow the list, and any value works in the address. */
const VALUES_OFFERED = 60;

export function menu(facet: Facet, counts: ReadonlyMap<string, number>, query: URLSearchParams): Html {
  const chosen = query.get(facet.name);
  if (chosen === null && (counts.size === 0 || (facet.within && !query.has(facet.within)))) return html``;
  const labels = new Map(facet.labels);
  const labelOf = (value: string): string => oneLine(labels.get(value) ?? value, 70);
  const choices = [...counts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, VALUES_OFFERED)
    .map(
      ([value, count]) =>
        html`<li><a href="${changed(query, facet.name, value)}" aria-current="${String(value === chosen)}"><span>${labelOf(value)}</span> <span class="number">${whole(count)}</span></a></li>`,
    );
  const any = chosen !== null && html`<li><a href="${changed(query, facet.name, null)}">Any</a></li>`;
  const summary = chosen === null ? facet.label : `${facet.label}: ${labelOf(chosen)}`;
  return html`<details class="menu ${chosen !== null && "set"}" name="filter"><summary data-key="${facet.name}">${summary}</summary><ul>${any}${choices}</ul></details>`;
}

function dateMenu(query: URLSearchParams): Html {
  const [from, to] = [query.get("from"), query.get("to")];
  const summary = from || to ? `Date:${from ? ` from ${from}` : ""}${to ? ` to ${to}` : ""}` : "Date";
  return html`<details class="menu ${(from || to) && "set"}" name="filter"><summary data-key="date">${summary}</summary><form><label>From <input type="date" name="from" value="${from}"></label><label>To <input type="date" name="to" value="${to}"></label><button>Apply</button></form></details>`;
}

/** The filters and one page of rows, for the address `query`. */
export function listingView(listing: Listing, query: URLSearchParams): Html {
  const { items, counts } = select(listing, query);
  const page = pageOf(query, items.length);
  const filtered = [...listing.facets.map(({ name }) => name), "from", "to"].some((name) => query.has(name));
  const total = `${filtered ? `${whole(items.length)} of ` : ""}${plural(listing.items.length, listing.noun)}`;
  const menus = listing.facets.map((facet, at) => menu(facet, counts[at] ?? new Map(), query));
  const rows =
    items.length > 0 ? rowList(onPage(items, page)) : html`<p class="muted">Nothing matches these filters.</p>`;
  return html`<div class="filters">${menus}${dateMenu(query)}${filtered && html`<a href="?">Clear</a>`}<p class="total">${total}</p></div><div class="card">${rows}</div>${pager(query, page, items.length)}`;
}
