import { compareText } from "../../model/words.ts";
import type { CatalogEntry } from "../../store/catalog-entry.ts";
import { type Edge, replaceEdges } from "../edges.ts";
import type { Derivation } from "./step.ts";

/** Unrelated sessions can share a single line, so one common event proves no fork. */
const SHARED_EVENTS_OF_A_FORK = 2;

interface Copy {
  node_id: string;
  owner_id: string;
  events: number;
}

/** One edge into each node, from the node that its work goes on from. */
export function deriveBoundaryEdges({ db, live }: Derivation): void {
  const rows = db.all<{ id: string; timestamp: string }>("SELECT id, timestamp FROM nodes");
  const startOf = new Map(rows.map(({ id, timestamp }) => [id, timestamp]));
  const shown = live.filter(({ id }) => startOf.has(id));
  const byId = new Map(shown.map((entry) => [entry.id, entry]));
  const inOrder = shown.toSorted((a, b) => compareText(a.startedAt, b.startedAt) || compareText(a.id, b.id));
  const threads = Map.groupBy(inOrder, ({ agent, thread }) => `${agent} ${thread}`);
  const copies = db.all<Copy>("SELECT node_id, owner_id, events FROM copies WHERE events > 0 ORDER BY last_seq");
  const copiesOf = Map.groupBy(copies, ({ node_id }) => node_id);
  const lastOwner = (id: string): CatalogEntry | undefined => byId.get(copiesOf.get(id)?.at(-1)?.owner_id ?? "");

  function origin({ id, agent, thread, boundary, startedAt }: CatalogEntry): [CatalogEntry | undefined, string] {
    const owner = lastOwner(id);
    const shared = (copiesOf.get(id) ?? []).reduce((sum, { events }) => sum + events, 0);
    if (owner && shared >= SHARED_EVENTS_OF_A_FORK && boundary?.type !== "subagent") {
      return [owner, owner.thread === thread ? "tree_jump" : "fork"];
    }
    if (!boundary) return [undefined, ""];
    if (boundary.from_node) {
      // A node that is all copy is not shown; the original stands in for it.
      const from = byId.get(boundary.from_node) ?? lastOwner(boundary.from_node);
      return [from, from?.thread === thread ? boundary.type : "fork"];
    }
    const parents = boundary.from_thread ? threads.get(`${agent} ${boundary.from_thread}`) : undefined;
    return [parents?.findLast((parent) => parent.startedAt <= startedAt) ?? parents?.[0], boundary.type];
  }

  const edges = shown.flatMap((entry): Edge[] => {
    const [from, type] = origin(entry);
    const createdAt = startOf.get(entry.id) ?? entry.startedAt;
    return from && from !== entry ? [{ source: from.id, target: entry.id, type, createdAt }] : [];
  });
  replaceEdges(db, "boundary", edges);
}
