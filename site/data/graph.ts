import type { Edge, Graph } from "../client/graph/model.ts";
import { oneLine, spaced } from "../view/format.ts";
import { allEdges } from "./edges.ts";
import { allNodes } from "./nodes.ts";
import { projectFacet, projectLabel } from "./projects.ts";

/** For an edge that has no reason of its own, or none that is published. */
const REASONS: ReadonlyMap<string, string> = new Map([
  ["resume", "The same session, after a pause"],
  ["continuation", "The same session, going on"],
  ["compaction", "The same session, after its context was compacted"],
  ["subagent", "One started the other as a subagent"],
  ["fork", "One was forked from the other"],
  ["branch", "The same session, on another branch of the conversation"],
  ["tree_jump", "The same session, after going back to an earlier point"],
  ["reference", "Both name the same issue or commit, or change the same files"],
  ["semantic", "Similar words"],
  ["failure_pattern", "Same failure"],
]);

/** The browser places the nodes, since each filter needs a layout of its own. */
export function graphFiles(): { graph: Graph; reasons: string[] } {
  const nodes = allNodes().map(({ id, title, project, outcome, day }) => {
    return { id, title: oneLine(title, 80), project: projectLabel(project), outcome, day };
  });
  const positions = new Map(nodes.map(({ id }, position) => [id, position]));
  const reasons = new Map<string, number>();
  const edges = allEdges().flatMap(({ source, target, type, reason }): Edge[] => {
    const [from, to] = [positions.get(source), positions.get(target)];
    if (from === undefined || to === undefined) return [];
    const text = reason ? oneLine(reason, 160) : (REASONS.get(type) ?? spaced(type));
    if (!reasons.has(text)) reasons.set(text, reasons.size);
    return [[from, to, type, reasons.get(text) ?? 0]];
  });
  return { graph: { nodes, edges, aliases: projectFacet().aliases }, reasons: [...reasons.keys()] };
}
