import { longDay, spaced } from "./format.ts";
import { type Html, html } from "./html.ts";

export interface Quote {
  text: string;
  /** Its event. Absent where the node has no activity log. */
  href?: string | undefined;
  line?: number | null | undefined;
}

/** One line of a list: a node, lesson, card, pattern, project or episode. */
export interface Row {
  title: string;
  href?: string | undefined;
  /** YYYY-MM-DD. */
  day: string;
  state?: string | undefined;
  facts: string[];
  note?: string | undefined;
  quote?: Quote | undefined;
  figure?: string | undefined;
  /** Counts over time, oldest first. */
  trend?: number[] | undefined;
}

const TONES: ReadonlyMap<string, string> = new Map([
  ...["success", "accepted", "resolved", "completed", "fewer"].map((state) => [state, "good"] as const),
  ...["partial", "proposed", "pending", "correction"].map((state) => [state, "warn"] as const),
  ...["failed", "rejected", "unresolved", "more"].map((state) => [state, "bad"] as const),
]);

export function toneOf(state: string): string {
  return TONES.get(state) ?? "";
}

export function badge(state: string, label: string = spaced(state)): Html {
  return html`<span class="badge ${toneOf(state)}">${label}</span>`;
}

export function quotation({ text, href, line }: Quote): Html {
  const source = href && html` <a href="${href}">${line ? `line ${line}` : "see the event"}</a>`;
  return html`<blockquote class="quote"><span>${text}</span>${source}</blockquote>`;
}

function sparkline(counts: readonly number[]): Html {
  const most = Math.max(1, ...counts);
  const bars = counts.map((count, at) =>
    count > 0 ? `M${at * 4 + 2} 19v-${Math.max(2, Math.round((18 * count) / most))}` : "",
  );
  return html`<svg class="sparkline" viewBox="0 0 ${counts.length * 4} 20" preserveAspectRatio="none" aria-hidden="true"><path d="M0 19.5h${counts.length * 4}"/><path d="${bars.join("")}"/></svg>`;
}

function row({ title, href, day, state, facts, note, quote, figure, trend }: Row): Html {
  return html`<li><div>${href ? html`<a class="title" href="${href}">${title}</a>` : html`<p class="title">${title}</p>`}${
    note && html`<p class="note">${note}</p>`
  }${quote && quotation(quote)}<p class="facts">${state && badge(state)}${facts
    .filter(Boolean)
    .map((fact) => html`<span>${fact}</span>`)}</p></div>${trend && sparkline(trend)}<p class="aside">${
    figure && html`<b>${figure}</b>`
  }${day && html`<time datetime="${day}">${longDay(day)}</time>`}</p></li>`;
}

export function rowList(rows: readonly Row[]): Html {
  return html`<ol class="rows">${rows.map(row)}</ol>`;
}
