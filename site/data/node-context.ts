import { compareText } from "../../pipeline/core/text.ts";
import { oneLine } from "../view/format.ts";
import { href } from "../view/links.ts";
import type { Link } from "../view/parts.ts";
import { allCards, cardHref } from "./cards.ts";
import { db, once } from "./db.ts";
import { allEdges } from "./edges.ts";
import { type NodeFacts, nodesById } from "./nodes.ts";
import { allOccurrences, allPatterns, patternHref } from "./patterns.ts";
import { projectHref, projectLabel } from "./projects.ts";

const LINKS_LISTED = 16;

export interface LinkedNode {
  id: string;
  title: string;
  type: string;
  order: string;
  reason: string;
}

/** All that a node's page shows beyond the node's own rows. Each build finds it for every node, so with no query of its own. */
export interface NodeContext {
  project: Link;
  links: LinkedNode[];
  cards: { lesson: string; status: string; href: string }[];
  /** For the failures that recur. */
  patterns: { error: string; occurrences: number; href: string }[];
}

const projectLinks = once(() => {
  const link = (name: string): Link => ({
    label: oneLine(projectLabel(name), 120),
    href: projectHref(name) ?? href("projects/"),
  });
  return new Map(db.column<string>("SELECT DISTINCT project FROM nodes").map((name) => [name, link(name)]));
});

const edgesOf = once(() => ({
  incoming: Map.groupBy(allEdges(), ({ target }) => target),
  outgoing: Map.groupBy(allEdges(), ({ source }) => source),
}));

function linksOf(node: string): LinkedNode[] {
  const { incoming, outgoing } = edgesOf();
  return [...(incoming.get(node) ?? []), ...(outgoing.get(node) ?? [])]
    .sort(
      (a, b) =>
        compareText(a.created_by, b.created_by) ||
        Number(b.target === node) - Number(a.target === node) ||
        compareText(a.type, b.type) ||
        a.place - b.place,
    )
    .slice(0, LINKS_LISTED)
    .flatMap(({ source, target, type, created_by, reason }) => {
      const other = nodesById().get(target === node ? source : target);
      const order = created_by === "boundary" ? (target === node ? "before this" : "after this") : "";
      return other ? { id: other.id, title: other.title, type, order, reason: reason ?? "" } : [];
    });
}

const cardedLessons = once(() => {
  const sql = `SELECT node_id AS node, id AS lesson,
    (SELECT card_id FROM card_lessons WHERE lesson_id = l.id) AS card FROM lessons l`;
  return Map.groupBy(db.all<{ node: string; lesson: string; card: string | null }>(sql), ({ node }) => node);
});

const occurrencesOf = once(() => Map.groupBy(allOccurrences(), ({ node_id }) => node_id));

export function nodeContext({ id, project }: NodeFacts): NodeContext {
  return {
    project: projectLinks().get(project) as Link,
    links: linksOf(id),
    cards: (cardedLessons().get(id) ?? []).flatMap(({ lesson, card: cardId }) => {
      const card = allCards().get(cardId ?? "");
      return card?.hasPage ? { lesson, status: card.status, href: cardHref(card) } : [];
    }),
    patterns: (occurrencesOf().get(id) ?? []).flatMap(({ error_id, pattern_id }) => {
      const pattern = allPatterns().get(pattern_id);
      if (!error_id || !pattern?.hasPage || pattern.occurrences.length < 2) return [];
      return { error: error_id, occurrences: pattern.occurrences.length, href: patternHref(pattern) };
    }),
  };
}
