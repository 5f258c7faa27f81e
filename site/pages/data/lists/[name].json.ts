import type { APIContext, GetStaticPathsResult } from "astro";
import { cardListing } from "../../../data/cards.ts";
import { lessonListing } from "../../../data/lessons.ts";
import { nodeListing } from "../../../data/nodes.ts";
import { patternListing } from "../../../data/patterns.ts";
import { projectListing } from "../../../data/project.ts";
import type { Listing } from "../../../view/filter.ts";

const LISTS: Readonly<Record<string, () => Listing>> = {
  nodes: nodeListing,
  projects: projectListing,
  lessons: lessonListing,
  cards: cardListing,
  patterns: patternListing,
};

export function getStaticPaths(): GetStaticPathsResult {
  return Object.keys(LISTS).map((name) => ({ params: { name } }));
}

export function GET({ params }: APIContext): Response {
  return Response.json(LISTS[params.name ?? ""]?.());
}
