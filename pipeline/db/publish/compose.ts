import { plural } from "../../model/words.ts";
import type { Db } from "../connection.ts";

interface Facts {
  id: string;
  type: string;
  project: string;
  outcome: string;
  agent: string;
  minutes: number;
  calls: number;
  failures: number;
  resolved: number;
  tags: string | null;
}

const FACTS = `SELECT id, type, project, outcome, agent, duration_minutes AS minutes,
  (SELECT total(calls) FROM tool_usage WHERE node_id = n.id) AS calls,
  (SELECT count(*) FROM tool_errors WHERE node_id = n.id) AS failures,
  (SELECT count(resolved_seq) FROM tool_errors WHERE node_id = n.id) AS resolved,
  (SELECT group_concat(tag, ', ') FROM (SELECT tag FROM tags WHERE node_id = n.id AND tag != n.type LIMIT 3)) AS tags
  FROM nodes n WHERE title IS NULL OR summary IS NULL`;

/** Rows that say nothing without their text. */
const TEXT_OF = { tags: "tag", key_decisions: "what", prompting_notes: "note" };

function titleOf({ type, project, tags }: Facts): string {
  const work = type === "other" ? "Work" : type.charAt(0).toUpperCase() + type.slice(1);
  return `${work} in ${project}${tags ? ` (${tags})` : ""}`;
}

function summaryOf({ agent, minutes, calls, failures, resolved, outcome }: Facts): string {
  const trouble = failures > 0 ? `, with ${plural(failures, "failure")} (${resolved} resolved)` : "";
  const time = minutes > 0 ? plural(minutes, "minute") : "under a minute";
  return `${agent} made ${plural(calls, "tool call")} in ${time}${trouble}. Outcome: ${outcome}.`;
}

/** Where a title, summary or pattern was withheld, writes one from the facts that were published. */
export function composeMissingText(db: Db): void {
  for (const [table, column] of Object.entries(TEXT_OF)) db.exec(`DELETE FROM ${table} WHERE ${column} IS NULL`);
  for (const facts of db.all<Facts>(FACTS)) {
    const values = [titleOf(facts), summaryOf(facts), facts.id];
    db.run("UPDATE nodes SET title = coalesce(title, ?), summary = coalesce(summary, ?) WHERE id = ?", ...values);
  }
  db.exec(`UPDATE failure_patterns
    SET pattern = concat(upper(substr(kind, 1, 1)), replace(substr(kind, 2), '_', ' '), ' in ' || (tools ->> 0))
    WHERE pattern IS NULL`);
}
