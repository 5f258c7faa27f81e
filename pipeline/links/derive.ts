import { contentHash } from "../core/ids.ts";
import { compareText } from "../core/text.ts";
import type { Db } from "../db/connection.ts";
import type { Derivation } from "../db/derivation.ts";
import { type Edge, replaceEdges } from "../db/edges.ts";
import { type Features, featuresOf, keysOf } from "./features.ts";
import { LINK_KINDS, type LinkKind } from "./kinds.ts";
import { commonFiles, type Keyed, visitNeighbours } from "./neighbours.ts";

interface Row extends Omit<Keyed, "keys">, Record<LinkKind["type"], number> {
  id: string;
  timestamp: string;
  tag: number;
  keys: Uint8Array;
}

interface LinkedNode extends Keyed {
  row: Row;
  /** Its features were made in this update, so the edges that it had are gone or out of date. */
  isFresh: boolean;
  features?: Features | undefined;
}

/** Nodes that are new, were loaded again, or have moved to another project or session. */
const STALE = `SELECT n.id, n.session_key AS session, n.timestamp FROM nodes n LEFT JOIN link_nodes l ON l.node_id = n.id
  WHERE l.project IS NOT coalesce(n.project, '') OR l.session != n.session_key`;
const ROWS = `SELECT node_id AS id, session, project, timestamp, tag, keys, semantic, reference, failure_pattern
  FROM link_nodes ORDER BY timestamp, node_id`;

/** Gives the ids of the nodes whose features it made. */
function cacheFeatures(db: Db): Set<string> {
  const stale = db.all<{ id: string; session: string; timestamp: string }>(STALE);
  for (const { id, session, timestamp } of stale) {
    const features = featuresOf(db, id);
    const keys = new Uint8Array(Int32Array.from(keysOf(features)).buffer);
    // 44 bits, so that the sum over all of a node's neighbours stays exact.
    const tag = Number.parseInt(contentHash(id).slice(0, 11), 16);
    db.run(
      "REPLACE INTO link_nodes VALUES (?, ?, ?, ?, ?, ?, 0, 0, 0)",
      id,
      session,
      features.project,
      timestamp,
      tag,
      keys,
    );
    db.run("REPLACE INTO link_features VALUES (?, ?)", id, JSON.stringify(features));
  }
  return new Set(stale.map(({ id }) => id));
}

function cachedFeatures(db: Db, node: LinkedNode): Features {
  const sql = "SELECT features FROM link_features WHERE node_id = ?";
  node.features ??= JSON.parse(db.column<string>(sql, node.row.id)[0] ?? "") as Features;
  return node.features;
}

function bestEdges(db: Db, kind: LinkKind, node: LinkedNode, others: LinkedNode[], common: Set<number>): Edge[] {
  if (others.length === 0) return [];
  const match = kind.matcher(cachedFeatures(db, node), common);
  return others
    .flatMap((other) => {
      const found = match(cachedFeatures(db, other));
      return found ? { ...found, from: other.row } : [];
    })
    .sort((a, b) => b.score - a.score || compareText(b.from.timestamp + b.from.id, a.from.timestamp + a.from.id))
    .slice(0, kind.most)
    .map(({ from, reason, score }) => {
      const metadata = JSON.stringify({ reason, score: Number(score.toFixed(2)) });
      return { source: from.id, target: node.row.id, type: kind.type, metadata, createdAt: node.row.timestamp };
    });
}

/** Links each node to a few earlier ones. It is judged again only if it or its neighbours have changed. */
export function deriveLinks({ db }: Derivation): void {
  const fresh = cacheFeatures(db);
  const nodes = db.all<Row>(ROWS).map((row): LinkedNode => {
    const keys = new Int32Array(row.keys.buffer, row.keys.byteOffset, row.keys.length / 4);
    return { row, session: row.session, project: row.project, keys, isFresh: fresh.has(row.id) };
  });
  const common = commonFiles(nodes);
  const work = LINK_KINDS.map((kind) => ({ kind, targets: [] as string[], edges: [] as Edge[] }));

  visitNeighbours(nodes, common, (index, neighbours) => {
    const node = nodes[index];
    if (!node) return;
    for (const { kind, targets, edges } of work) {
      const others: LinkedNode[] = [];
      for (const key of kind.keys) {
        for (const at of neighbours[key]) if (nodes[at] && !others.includes(nodes[at])) others.push(nodes[at]);
      }
      let basis = others.reduce((sum, { row }) => sum + row.tag, 0);
      if (kind.type === "reference") for (const key of node.keys) if (common.has(key)) basis += key >>> 0;
      if (basis === node.row[kind.type] && !node.isFresh && !others.some(({ isFresh }) => isFresh)) continue;
      if (basis !== node.row[kind.type])
        db.run(`UPDATE link_nodes SET ${kind.type} = ? WHERE node_id = ?`, basis, node.row.id);
      targets.push(node.row.id);
      edges.push(...bestEdges(db, kind, node, others, common));
    }
  });
  for (const { kind, targets, edges } of work) replaceEdges(db, "daemon", edges, { type: kind.type, targets });
}
