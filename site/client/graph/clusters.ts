import { EDGE_TYPES, type Graph } from "./model.ts";

/**
 * Joins linked nodes of one group into clusters of at most `limit`, the closest ties first.
 * Gives each node's cluster, as a list of members that they all share.
 */
export function clusterNodes({ nodes, edges }: Graph, groups: readonly string[], limit: number): number[][] {
  const clusters = nodes.map((_, node) => [node]);
  const closestFirst = edges.toSorted((a, b) => EDGE_TYPES.indexOf(a[2]) - EDGE_TYPES.indexOf(b[2]));
  for (const [source, target] of closestFirst) {
    const [a = [], b = []] = [clusters[source], clusters[target]];
    if (a === b || groups[source] !== groups[target] || a.length + b.length > limit) continue;
    const [larger, smaller] = a.length >= b.length ? [a, b] : [b, a];
    for (const node of smaller) {
      larger.push(node);
      clusters[node] = larger;
    }
  }
  return clusters;
}
