import { whole } from "./format.ts";
import { type Html, html } from "./html.ts";
import { badge, type Quote } from "./rows.ts";

/** One failed call, as a page shows it. */
export interface Failure {
  title: string;
  state: "resolved" | "unresolved";
  spent: string;
  tried?: Quote | undefined;
  message?: Quote | undefined;
  cause?: string | undefined;
  fix?: Quote | undefined;
  pattern?: { occurrences: number; href: string } | undefined;
}

function step(label: string, quote: Quote | undefined): Html {
  if (!quote) return html``;
  const code = html`<code>${quote.text}</code>`;
  return html`<dt>${label}</dt><dd>${quote.href ? html`<a href="${quote.href}">${code}</a>` : code}</dd>`;
}

function again({ href }: Quote): Html {
  const words = "another try worked";
  return html`<dt>Then</dt><dd>${href ? html`<a href="${href}">${words}</a>` : words}</dd>`;
}

function failureView({ title, state, spent, tried, message, cause, fix, pattern }: Failure): Html {
  const steps = [
    step("Tried", tried),
    step("Got", message),
    cause && html`<dt>Cause</dt><dd>${cause}</dd>`,
    fix && fix.text === tried?.text ? again(fix) : step("Then", fix),
  ];
  return html`<li><div><p class="facts"><b>${title}</b>${badge(state)}${spent && html`<span>${spent}</span>`}${
    pattern && html`<a href="${pattern.href}">seen ${whole(pattern.occurrences)} times</a>`
  }</p>${(tried || message) && html`<dl class="pairs steps">${steps}</dl>`}</div></li>`;
}

export function failureList(failures: readonly Failure[]): Html {
  return html`<ol class="rows">${failures.map(failureView)}</ol>`;
}
