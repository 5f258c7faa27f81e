import { cluster, hierarchy } from "d3-hierarchy";
import type { Layout } from "./layout.ts";
import { type Graph, neighbours } from "./model.ts";

/** In lengths of an edge: the least distance between two rings, and between two nodes of the outer one. */
const [RING_GAP, NODE_GAP] = [1.2, 0.35];

/**
 * A neighbourhood: the first node in the middle, and the others in rings by their `steps` from it, each beyond the node
 * that it was reached through.
 */
export function layOutRings(graph: Graph, steps: readonly number[]): Layout {
  // A filter may have taken away the node that another was reached through.
  const parents = neighbours(graph).map(
    (others, node) => others.find((other) => steps[other] === (steps[node] ?? 0) - 1) ?? 0,
  );
  const children = Map.groupBy([...steps.keys()].slice(1), (node) => parents[node]);
  const fan = cluster<number>().size([2 * Math.PI, 1]);
  const tree = fan(hierarchy(0, (node) => children.get(node)));
  const gap = Math.max(RING_GAP, (tree.leaves().length * NODE_GAP) / (2 * Math.PI * (steps.at(-1) || 1)));
  const points = steps.map(() => ({ x: 0, y: 0 }));
  for (const { data: node, x: angle } of tree) {
    const radius = gap * (steps[node] ?? 0);
    points[node] = { x: radius * Math.sin(angle), y: -radius * Math.cos(angle) };
  }
  return { points, projects: [], isNear: (a, b) => parents[a] === b || parents[b] === a };
}
