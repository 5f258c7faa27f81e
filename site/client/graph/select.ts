import { distancesFrom, type Edge, type Graph, type GraphNode, neighbours } from "./model.ts";

export const DEPTHS = [1, 2, 3, 4, 5];
const USUAL_DEPTH = 2;

export const FACETS = [
  { name: "project", label: "Project" },
  { name: "outcome", label: "Outcome" },
] as const;

/** The part of the graph that an address asks for. Its edges include those of hidden types. */
export interface Selection extends Graph {
  hidden: ReadonlySet<string>;
  /** Set for a neighbourhood, whose centre is the first node. `steps` has each node's distance from it. */
  around?: { depth: number; steps: number[] };
  /** For each facet: how many nodes each value has, with the other facet as it is. */
  counts: Map<string, number>[];
}

function subgraph({ nodes, edges }: Graph, kept: readonly number[]): Graph {
  const positions = new Map(kept.map((node, position) => [node, position]));
  return {
    nodes: kept.flatMap((node) => nodes[node] ?? []),
    edges: edges.flatMap(([source, target, type]): Edge[] => {
      const [from, to] = [positions.get(source), positions.get(target)];
      return from === undefined || to === undefined ? [] : [[from, to, type]];
    }),
  };
}

export function withoutHidden({ nodes, edges }: Graph, hidden: ReadonlySet<string>): Graph {
  return { nodes, edges: edges.filter(([, , type]) => !hidden.has(type)) };
}

/** Reads `project`, `outcome`, `hide`, `node` and `depth`. Gives nothing for a node that the graph lacks. */
export function select(graph: Graph, query: URLSearchParams): Selection | undefined {
  const hidden = new Set(query.get("hide")?.split(",").filter(Boolean));
  const centre = graph.nodes.findIndex(({ id }) => id === query.get("node"));
  if (query.has("node") && centre < 0) return undefined;
  const depth = Math.max(1, Math.min(Math.trunc(Number(query.get("depth"))) || USUAL_DEPTH, DEPTHS.length));
  const next = centre < 0 ? [] : neighbours(withoutHidden(graph, hidden));
  const reached = centre < 0 ? undefined : distancesFrom(centre, (node) => next[node] ?? [], depth);

  const counts = FACETS.map(() => new Map<string, number>());
  const wanted = FACETS.map(({ name }) => query.get(name));
  const passes = (node: GraphNode): boolean => {
    const missed = FACETS.filter(({ name }, at) => wanted[at] !== null && wanted[at] !== node[name]);
    for (const [at, facet] of FACETS.entries()) {
      const value = node[facet.name];
      if (missed.every((other) => other === facet)) counts[at]?.set(value, (counts[at].get(value) ?? 0) + 1);
    }
    return missed.length === 0;
  };
  const kept = [...(reached ?? graph.nodes).keys()].filter((at) => {
    const node = graph.nodes[at];
    return node !== undefined && (passes(node) || at === centre);
  });
  const around = reached && { depth, steps: kept.map((node) => reached.get(node) ?? 0) };
  return { ...subgraph(graph, kept), hidden, counts, around };
}
