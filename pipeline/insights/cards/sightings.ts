import type { Db } from "../../db/connection.ts";
import type { Scope } from "../../model/card.ts";
import type { LessonLevel } from "../../model/findings.ts";
import type { Sighting } from "./support.ts";

interface Row extends Omit<Sighting, "scope" | "evidence"> {
  level: LessonLevel;
  subject: string | null;
  project: string;
  evidence: string;
}

const SELECT = `SELECT l.id, l.node_id AS node, coalesce(n.session_id, n.session_file) AS session, l.created_at AS at,
    l.summary AS text, l.confidence, l.basis, l.level, l.subject, n.project,
    iif(coalesce(l.basis, 'inferred') = 'inferred', coalesce(l.details, ''), '') AS details,
    CASE WHEN l.error_seq IS NOT NULL THEN (SELECT pattern_id FROM pattern_occurrences o
      WHERE o.node_id = l.node_id AND o.seq = l.error_seq ORDER BY o.error_id IS NULL, pattern_id LIMIT 1) END AS pattern,
    (SELECT json_group_array(json_object('key', a.key, 'quote', e.quote, 'line', e.line,
        'voice', CASE WHEN a.source = 'user' AND a.event_type = 'user_message' THEN 'person'
          WHEN a.source = 'agent' AND e.line IS a.line THEN 'agent' ELSE 'output' END) ORDER BY e.position)
      FROM lesson_evidence e LEFT JOIN activity_events a ON a.node_id = l.node_id AND a.seq = e.seq
      WHERE e.lesson_id = l.id) AS evidence
  FROM lessons l JOIN nodes n ON n.id = l.node_id`;
const ORDER = "ORDER BY l.created_at, l.id";

function scopeOf({ level, subject, project }: Row): Scope {
  if (level === "user") return { kind: "everywhere" };
  if (level === "project" || level === "task" || !subject?.trim()) return { kind: "project", subject: project };
  return { kind: level === "model" ? "model" : "tool", subject: subject.trim() };
}

function toSighting(row: Row): Sighting {
  const { id, node, session, at, text, details, confidence, basis, pattern } = row;
  const evidence = JSON.parse(row.evidence);
  return { id, node, session, at, text, details, confidence, basis, pattern, scope: scopeOf(row), evidence };
}

/** All lessons, oldest first. */
export function allSightings(db: Db): Sighting[] {
  return db.all<Row>(`${SELECT} WHERE trim(l.summary) <> '' ${ORDER}`).map(toSighting);
}

/** One card's lessons, oldest first. */
export function sightingsOf(db: Db, cardId: string): Sighting[] {
  const sql = `${SELECT} JOIN card_lessons c ON c.lesson_id = l.id WHERE c.card_id = ? ${ORDER}`;
  return db.all<Row>(sql, cardId).map(toSighting);
}
