import { oneLine, plural } from "../../model/words.ts";
import type { NodeChange } from "./read.ts";

const PROJECTS_LISTED = 20;

/** A session chooses its project's name. GitHub acts on `@name`, `#1` and `[skip ci]` in a commit message. */
function harmless(project: string): string {
  return oneLine(project.replace(/[^\p{L}\p{N}~/._ -]|\/(?=issues\/|pull\/)|(?<=\bgh)-/giu, "_"), 70);
}

function counts(changes: readonly NodeChange[]): string {
  const added = changes.filter(({ isNew }) => isNew).length;
  const parts = [
    added && plural(added, "new node"),
    changes.length - added && plural(changes.length - added, "changed node"),
  ];
  return parts.filter(Boolean).join(", ");
}

export function ingestMessage(changes: readonly NodeChange[], analyzed: number): string {
  if (changes.length === 0) return analyzed ? `Analyze ${plural(analyzed, "node")} with a model` : "Update the brain";
  const sessions = new Set(changes.map(({ agent, session }) => `${agent} ${session}`)).size;
  const projects = [...Map.groupBy(changes, ({ project }) => project)].sort(([, a], [, b]) => b.length - a.length);
  return [
    `Ingest ${plural(sessions, "session")}: ${counts(changes)}`,
    "",
    ...projects.slice(0, PROJECTS_LISTED).map(([project, group]) => `- ${harmless(project)}: ${counts(group)}`),
    ...(projects.length > PROJECTS_LISTED
      ? [`- and ${plural(projects.length - PROJECTS_LISTED, "more project")}`]
      : []),
    ...(analyzed ? ["", `A model analyzed ${plural(analyzed, "node")}.`] : []),
  ].join("\n");
}
