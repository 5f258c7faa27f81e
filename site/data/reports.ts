import { isDay } from "../../pipeline/core/time.ts";
import { longDay, oneLine } from "../view/format.ts";
import { activityHref, href, nodeHref } from "../view/links.ts";
import { renderMarkdown } from "../view/markdown.ts";
import { allCards, cardHref } from "./cards.ts";
import { db, once, publishing } from "./db.ts";
import { formerPages } from "./former-pages.ts";
import { nodesById } from "./nodes.ts";
import { allPatterns, patternHref } from "./patterns.ts";
import { eventHref } from "./quotes.ts";

/** A report is written to be read in two minutes. This holds one that was edited to many times that. */
const SHOWN_CHARACTERS = 50_000;

export interface Report {
  date: string;
  /** Its own first heading, which gives its period. */
  title: string;
  headline: string;
  href: string;
}

/** Newest first. */
export const allReports: () => Report[] = once(() =>
  db
    .all<Report>("SELECT date, headline, substr(markdown, 1, 200) AS title FROM reports ORDER BY date DESC")
    .filter(({ date }) => isDay(date))
    .map(({ date, title, headline }) => ({
      date,
      title: /^# (.+)/.exec(title)?.[1] ?? `Failure report, ${longDay(date)}`,
      headline: oneLine(headline, 200),
      href: href(`reports/${date}/`),
    })),
);

/** A report links to the site's public address or to the brain's files. Either leads here, if the page still exists. */
function pageFor(address: string): string | undefined {
  const [, kind, id = "", seq] =
    /\b(nodes|patterns|failures|cards|lessons)\/([\w-]{1,64})\/?(?:#\w*)?$/.exec(address) ??
    /\b(nodes)\/\d{4}\/\d\d\/([\w-]{1,64})-v\d+\.json$/.exec(address) ??
    /\b(activity)\/\?node=([\w-]{1,64})(?:#e(\d+))?$/.exec(address) ??
    [];
  const [pattern, card] = [allPatterns().get(id), allCards().get(id)];
  if (kind === "patterns" || kind === "failures")
    return pattern ? patternHref(pattern) : formerPages().get(`patterns/${id}/`);
  if (kind === "cards" || kind === "lessons") return card ? cardHref(card) : formerPages().get(`cards/${id}/`);
  if (!nodesById().has(id)) return undefined;
  return kind === "nodes" ? nodeHref(id) : activityHref(id, seq === undefined ? undefined : Number(seq));
}

/** A report gives the source of a quote as a node and a line. Here that becomes a link to the event. */
function withEventLinks(source: string): string {
  const cited = /\bnode (?:`|\[)([\w-]{1,64})(?:`|\]\([^)\s]{1,300}\)), line (\d{1,9})/g;
  return source.replace(cited, (text, id: string, line: string) => {
    const event = eventHref(id, null, Number(line));
    return event ? `[see it in the session](${event})` : text;
  });
}

/** Without the site's address, a report gives only a failure's id. */
function withFailureLinks(source: string): string {
  return source.replace(/\bfailure `([\da-f]{8,64})`/g, "[details](patterns/$1/)");
}

/** A path of this site as a full address, where the config says where the site is. */
export function absolute(path: string): string {
  return publishing.url ? new URL(path, publishing.url).href : path;
}

export function reportHtml({ date }: Report, toAddress: (path: string) => string = String): string {
  const [source = ""] = db.column<string>("SELECT markdown FROM reports WHERE date = ?", date);
  const rest = source.length > SHOWN_CHARACTERS ? `\n\nThe rest is in reports/${date}.md.` : "";
  const shown = withFailureLinks(withEventLinks(source.slice(0, SHOWN_CHARACTERS).replace(/^# .*\n/, "")));
  return renderMarkdown(shown + rest, (address) => {
    const page = pageFor(address);
    return page && toAddress(page);
  });
}
