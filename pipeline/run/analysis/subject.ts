import type { Subject } from "../../analyze/llm/digest.ts";
import { rulesAnalyzer } from "../../analyze/rules/index.ts";
import type { Db } from "../../db/connection.ts";
import type { BrainNode } from "../../model/node.ts";
import { readLog } from "../../store/activity.ts";
import type { Catalog } from "../../store/catalog.ts";
import type { Loaded } from "../../store/files.ts";
import { nodeText, readNode } from "../../store/nodes.ts";

/** A node's current version, its log, and what today's rules say of it. No session file is needed. */
export function loadForAnalysis(
  dir: string,
  catalog: Catalog,
  id: string,
): Loaded<Pick<Subject, "node" | "log" | "rules">> {
  const stored = readNode(dir, catalog.current(id)?.file ?? id);
  if ("problem" in stored) return stored;
  const node = stored.value;
  const log = readLog(dir, node.source.activity ?? "");
  if ("problem" in log) return log;
  return { value: { node, log: log.value, rules: rulesAnalyzer.analyze({ log: log.value, source: node.source }) } };
}

export function loadSubject(db: Db, dir: string, catalog: Catalog, id: string): Loaded<Subject> {
  const loaded = loadForAnalysis(dir, catalog, id);
  if ("problem" in loaded) return loaded;
  const owned = new Set(db.column<number>("SELECT seq FROM activity_events WHERE node_id = ?", id));
  const feedback = db.all<Subject["feedback"][number]>(
    "SELECT decision, user_feedback AS text FROM daemon_decisions WHERE node_id = ? AND text IS NOT NULL ORDER BY id",
    id,
  );
  return { value: { ...loaded.value, owned, feedback } };
}

/** Whether a new analysis of a node says anything else than the stored one, apart from when it was made. */
export function differs(stored: BrainNode, next: BrainNode): boolean {
  const { analyzed_at } = stored.metadata;
  return nodeText(stored) !== nodeText({ ...next, metadata: { ...next.metadata, analyzed_at } });
}
