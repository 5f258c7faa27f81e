import { setImmediate as breathe } from "node:timers/promises";
import type { ActivityLog } from "../../core/activity.ts";
import type { Problem } from "../../core/errors.ts";
import { createPricer } from "../../prices/pricer.ts";
import { observed } from "../../projects/resolve.ts";
import type { Brain } from "../../store/brain.ts";
import type { Catalog } from "../../store/catalog.ts";
import type { CatalogEntry, Claim } from "../../store/catalog-entry.ts";
import { readLog, readNode } from "../../store/nodes.ts";
import type { Db, Value } from "../connection.ts";
import { ownerOfEvent } from "./events.ts";
import { loadNode, type NodeFile } from "./node.ts";
import { holderOfResponse, totalUsage } from "./usage.ts";

/** A live node, with a stamp that changes whenever its claim or any file it is loaded from does. */
interface Wanted {
  entry: CatalogEntry;
  stamp: string;
}

function wantedNodes(catalog: Catalog, claims: readonly Claim[]): Wanted[] {
  return claims.map(({ entry, claim }) => ({
    entry,
    stamp: catalog.versions(entry.id).reduce((stamp, { file, content }) => `${stamp} ${file} ${content}`, claim),
  }));
}

function logOf(dir: string, { activity }: CatalogEntry): { log?: ActivityLog; problem?: Problem } {
  const loaded = activity === undefined ? undefined : readLog(dir, activity);
  return loaded && "value" in loaded ? { log: loaded.value } : { ...loaded };
}

/**
 * The nodes to load again: those that changed or went, and every node tied to them by shared keys, however
 * indirectly. Ownership within such a group depends on nothing outside it, so the result equals a full rebuild.
 */
function staleNodes(db: Db, dir: string, catalog: Catalog): Set<string> {
  const suspects = catalog.isPartial ? catalog.changed() : undefined;
  const wanted = wantedNodes(catalog, suspects ? catalog.claimsOf(suspects) : catalog.claims());
  const sql = "SELECT id, stamp FROM loaded_nodes";
  const rows: { id: string; stamp: string }[] = suspects
    ? db.all(`${sql} WHERE id IN (SELECT value FROM json_each(?))`, JSON.stringify([...suspects]))
    : db.all(sql);
  const loaded = new Map(rows.map(({ id, stamp }) => [id, stamp]));
  const changed = wanted.filter(({ entry, stamp }) => loaded.get(entry.id) !== stamp);
  for (const { entry } of wanted) loaded.delete(entry.id);
  const stale = new Set([...loaded.keys(), ...changed.map(({ entry }) => entry.id)]);
  if (!suspects && changed.length === wanted.length) return stale;

  for (const { entry } of changed) {
    const { events = [], responses = [] } = logOf(dir, entry).log ?? {};
    for (const { key } of events) stale.add(ownerOfEvent(db, key) ?? entry.id);
    for (const { response } of responses) stale.add(holderOfResponse(db, response)?.node_id ?? entry.id);
  }
  const tied = "SELECT owner_id FROM copies WHERE node_id = ?1 UNION SELECT node_id FROM copies WHERE owner_id = ?1";
  for (const id of stale) for (const other of db.column<string>(tied, id)) stale.add(other);
  return stale;
}

function unload(db: Db, ids: readonly string[]): void {
  // The search index has no index of ids, and so shares the numbers of its rows with `nodes`.
  db.run(
    "DELETE FROM nodes_fts WHERE rowid IN (SELECT rowid FROM nodes WHERE id IN (SELECT value FROM json_each(?)))",
    JSON.stringify(ids),
  );
  const columns = { nodes: "id", copies: "node_id", loaded_nodes: "id" };
  for (const [table, column] of Object.entries(columns)) {
    db.run(`DELETE FROM ${table} WHERE ${column} IN (SELECT value FROM json_each(?))`, JSON.stringify(ids));
  }
}

/** What sorts a node into its session and its project, even if it owns nothing. */
function positionOf(entry: CatalogEntry): Record<string, Value> {
  const { id, session, thread, boundary, folder, computer, inRepository, startedAt } = entry;
  return {
    id,
    session,
    thread,
    parent_thread: boundary?.type === "subagent" ? boundary.from_thread || undefined : undefined,
    visit: `${session ?? id} ${folder}`,
    place: JSON.stringify({ ...observed(entry), computer, inRepository }),
    started_at: startedAt,
  };
}

/** Brings the tables of single nodes into line with the files, and gives the ids of the nodes that were touched. */
export async function loadNodes(
  db: Db,
  { dir, config }: Brain,
  catalog: Catalog,
  onProgress?: (done: number, total: number) => void,
): Promise<Set<string>> {
  const stale = staleNodes(db, dir, catalog);
  if (stale.size === 0) return stale;
  unload(db, [...stale]);
  const price = await createPricer(config.prices);
  const due = wantedNodes(catalog, catalog.claimsOf(stale));
  for (const [done, { entry, stamp }] of due.entries()) {
    const versions = catalog.versions(entry.id).flatMap(({ file }): NodeFile[] => {
      const loaded = readNode(dir, file);
      return "value" in loaded && loaded.value.id === entry.id ? [{ file, node: loaded.value }] : [];
    });
    const { log, problem } = logOf(dir, entry);
    loadNode(db, versions, log, price);
    db.insert("loaded_nodes", { ...positionOf(entry), stamp, problem: problem && JSON.stringify(problem) });
    onProgress?.(done + 1, due.length);
    // Git may be reading its input from this process meanwhile.
    if (done % 16 === 0) await breathe();
  }
  totalUsage(db, [...stale]);
  return stale;
}
