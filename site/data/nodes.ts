import type { Listing } from "../view/filter.ts";
import { cost, duration, oneLine, plural } from "../view/format.ts";
import { nodeHref } from "../view/links.ts";
import type { Row } from "../view/rows.ts";
import { day } from "./dates.ts";
import { db, once } from "./db.ts";
import { projectLabel } from "./projects.ts";

export interface NodeFacts {
  id: string;
  title: string;
  project: string;
  session: string;
  agent: string;
  computer: string | null;
  type: string;
  outcome: string;
  clearGoal: number | null;
  timestamp: string;
  day: string;
  minutes: number;
  tokens: number;
  unpriced: number;
  cost: number | null;
  calls: number;
  failures: number;
}

/** Every node, newest first, with the few values that lists and charts need. */
export const allNodes: () => NodeFacts[] = once(() =>
  db
    .all<NodeFacts>(`SELECT id, title, project, coalesce(session_id, id) AS session, agent, computer, type, outcome,
      had_clear_goal AS clearGoal, timestamp, duration_minutes AS minutes, tokens_used AS tokens,
      unpriced_tokens AS unpriced, cost,
      (SELECT total(calls) FROM tool_usage WHERE node_id = n.id) AS calls,
      (SELECT count(*) FROM tool_errors WHERE node_id = n.id) AS failures
      FROM nodes n ORDER BY timestamp DESC, id`)
    .map((node) => ({ ...node, title: oneLine(node.title, 160) || "Untitled", day: day(node.timestamp) })),
);

export const nodesById: () => Map<string, NodeFacts> = once(() => new Map(allNodes().map((node) => [node.id, node])));

export function minutes(count: number): string {
  return count > 0 ? duration(count * 60) : "<1 min";
}

export function nodeRow(node: NodeFacts): Row {
  const failures = node.failures > 0 ? plural(node.failures, "failure") : "";
  return {
    title: node.title,
    href: nodeHref(node.id),
    day: node.day,
    state: node.outcome,
    facts: [projectLabel(node.project), node.type, node.agent, minutes(node.minutes), failures],
    figure: cost(node.cost, node.unpriced),
  };
}

/** Reads a query of two columns, a key and a value, as the values of each key. */
export function valuesByKey(sql: string): (key: string) => string[] {
  const groups = Map.groupBy(db.all<{ key: string; value: string }>(sql), ({ key }) => key);
  return (key) => groups.get(key)?.map(({ value }) => value) ?? [];
}

export const nodeListing: () => Listing = once(() => {
  const models = valuesByKey("SELECT node_id AS key, model AS value FROM model_usage");
  const tags = valuesByKey("SELECT DISTINCT node_id AS key, tag AS value FROM tags");
  // Nodes come newest first, so a session ends up named after its first.
  const sessions = new Map(allNodes().map(({ session, day, title }) => [session, `${day} ${oneLine(title, 56)}`]));
  return {
    noun: "node",
    facets: [
      { name: "project", label: "Project" },
      { name: "session", label: "Session", within: "project", labels: [...sessions] },
      { name: "type", label: "Type" },
      { name: "outcome", label: "Outcome" },
      { name: "agent", label: "Agent" },
      { name: "model", label: "Model" },
      { name: "machine", label: "Machine" },
      { name: "tag", label: "Tag" },
    ],
    items: allNodes().map((node) => ({
      ...nodeRow(node),
      values: [
        ...[projectLabel(node.project), node.session, node.type, node.outcome, node.agent].map((value) => [value]),
        models(node.id),
        node.computer === null ? [] : [node.computer],
        tags(node.id),
      ],
    })),
  };
});
