import type { NodeStamps } from "../pipeline/publish/formats/files.ts";
import { allCards, cardSlug, lessonList } from "./data/cards.ts";
import { costData } from "./data/cost.ts";
import { once } from "./data/db.ts";
import { failurePage } from "./data/failure-page.ts";
import { feed } from "./data/feed.ts";
import { graphFiles } from "./data/graph.ts";
import { nodePage } from "./data/node.ts";
import { nodeContext } from "./data/node-context.ts";
import { allNodes } from "./data/nodes.ts";
import { allPatterns, failureList } from "./data/patterns.ts";
import { projectPages } from "./data/project.ts";
import { formerProjects, projectSlug } from "./data/projects.ts";
import { allReports } from "./data/reports.ts";
import { sessionHead } from "./data/session.ts";
import { allSessions, sessionList } from "./data/sessions.ts";
import { headFile } from "./view/session/types.ts";

export interface Page {
  /** Below the site's base. */
  path: string;
  /** The page reads them as `Astro.locals`. */
  props?: () => object;
  /** Addresses that reports, pull requests and bookmarks still hold. */
  alsoAt?: string[] | undefined;
  /** Stands for all that the page shows, so it is rendered again only when this changes. */
  source?: string;
}

const FORMER_PATHS: Readonly<Record<string, string[]>> = { "failures/": ["patterns/"], "lessons/": ["cards/"] };

function* fixedPages(): Generator<Page> {
  for (const file of Object.keys(import.meta.glob("./pages/**/*.astro")).filter((file) => !file.includes("["))) {
    const path = file.slice("./pages/".length).replace(".astro", "/").replace("index/", "");
    yield { path, alsoAt: FORMER_PATHS[path] };
  }
}

const failurePages = once(() => [...allPatterns().values()].filter(({ hasPage }) => hasPage).map(failurePage));

/** Every page of the site but those of nodes. */
export function* pages(): Generator<Page> {
  yield* fixedPages();
  for (const page of failurePages()) {
    const { id } = page.pattern;
    yield { path: `failures/${id}/`, props: () => page, alsoAt: [`patterns/${id}/`], source: JSON.stringify(page) };
  }
  for (const card of allCards().values()) {
    if (card.hasPage)
      yield { path: `lessons/${cardSlug(card)}/`, props: () => ({ card }), alsoAt: [`cards/${cardSlug(card)}/`] };
  }
  const formerFolders = Map.groupBy(formerProjects(), ({ project }) => project);
  const projectPath = (name: string): string => `projects/${projectSlug(name)}/`;
  for (const props of projectPages()) {
    const alsoAt = formerFolders.get(props.project)?.map(({ folder }) => projectPath(folder));
    yield { path: projectPath(props.project), props: () => props, alsoAt };
  }
  for (const report of allReports()) yield { path: `reports/${report.date}/`, props: () => ({ report }) };
}

export function* nodePages(stamps: NodeStamps): Generator<Page> {
  for (const node of allNodes()) {
    const context = nodeContext(node);
    const source = JSON.stringify([stamps.get(node.id), context]);
    yield { path: `nodes/${node.id}/`, source, props: () => nodePage(node, context) };
  }
}

/** What the pages fetch, and the feed. */
export function* dataFiles(): Generator<[file: string, content: string]> {
  const json = (name: string, value: unknown): [string, string] => [`data/${name}.json`, JSON.stringify(value)];
  const lists = { sessions: sessionList, failures: failureList, lessons: lessonList, cost: costData };
  for (const [name, list] of Object.entries(lists)) yield json(`lists/${name}`, list());
  for (const { pattern, list } of failurePages()) yield json(`lists/failure-${pattern.id}`, list);
  for (const [file, sessions] of Map.groupBy(allSessions(), ({ id }) => headFile(id))) {
    yield json(`sessions/${file}`, sessions.map(sessionHead));
  }
  const { graph, reasons } = graphFiles();
  yield json("graph", graph);
  yield json("graph-reasons", reasons);
  yield ["reports/feed.xml", feed()];
}
