export interface GraphNode {
  id: string;
  title: string;
  project: string;
  outcome: string;
  day: string;
}

/** Its ends are positions in the list of nodes. */
export type Edge = [source: number, target: number, type: string];

/** Nodes come newest first. */
export interface Graph {
  nodes: GraphNode[];
  edges: Edge[];
}

export interface EdgeStyle {
  /** One of the chart colours. */
  series: number;
  dash: number[];
}

const [SOLID, DOTTED, DASHED] = [[], [1.5, 2.5], [5, 4]];

/** What sessions show is drawn solid or dotted, and what was inferred is dashed. */
const EDGE_STYLES: ReadonlyMap<string, EdgeStyle> = new Map([
  ["resume", { series: 1, dash: SOLID }],
  ["continuation", { series: 6, dash: SOLID }],
  ["compaction", { series: 3, dash: SOLID }],
  ["subagent", { series: 4, dash: SOLID }],
  ["fork", { series: 2, dash: SOLID }],
  ["branch", { series: 5, dash: SOLID }],
  ["tree_jump", { series: 2, dash: DOTTED }],
  ["reference", { series: 3, dash: DASHED }],
  ["semantic", { series: 1, dash: DASHED }],
  ["failure_pattern", { series: 5, dash: DASHED }],
]);

/** From the closest tie between two nodes to the loosest. */
export const EDGE_TYPES: readonly string[] = [...EDGE_STYLES.keys()];

export function edgeStyle(type: string): EdgeStyle {
  return EDGE_STYLES.get(type) ?? { series: 6, dash: DOTTED };
}

/** For each node, the nodes at the other end of its edges. */
export function neighbours({ nodes, edges }: Graph): number[][] {
  const lists = nodes.map((): number[] => []);
  for (const [source, target] of edges) {
    lists[source]?.push(target);
    lists[target]?.push(source);
  }
  return lists;
}

/** The number of steps to each node that can be reached within `limit`, nearest first. */
export function distancesFrom(start: number, next: (node: number) => number[], limit = Infinity): Map<number, number> {
  const distances = new Map([[start, 0]]);
  for (const [node, distance] of distances) {
    if (distance >= limit) break;
    for (const other of next(node)) if (!distances.has(other)) distances.set(other, distance + 1);
  }
  return distances;
}
