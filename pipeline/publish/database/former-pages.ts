import { isWithin, withoutWorktree } from "../../core/paths.ts";
import type { Db } from "../../db/connection.ts";
import { formerLessonIds } from "../../former-ids/lesson.ts";

/** Release 0.1.0 gave pages to 300 failures and 200 unreviewed lessons. The most frequent cover those. */
const MOST = 2000;

const FOUND = "brain.former_findings f JOIN chosen ON chosen.id = f.node_id";

/** A failure leads to the one that most of its calls now count under. */
const FAILURES = `INSERT INTO main.former_pages
  SELECT 'patterns', former_id, opaque(id), opaque(node_id), line FROM (
    SELECT *, sum(calls) OVER (PARTITION BY former_id) AS total,
      row_number() OVER (PARTITION BY former_id ORDER BY id IS NULL, calls DESC, id) AS place
    FROM (SELECT f.pattern_id AS former_id, count(*) AS calls, min(f.node_id) AS node_id, f.line,
        (SELECT min(o.pattern_id) FROM brain.tool_errors e JOIN brain.pattern_occurrences o USING (node_id)
          WHERE e.node_id = f.node_id AND e.line = f.line AND o.error_id = e.id) AS id
      FROM ${FOUND} WHERE f.pattern_id NOTNULL GROUP BY former_id, 5))
  WHERE place = 1 ORDER BY total DESC, former_id LIMIT ${MOST}`;

/** A lesson leads to the card of the same words, or else of the same line of the session. */
const LESSONS = `SELECT f.summary, f.level, f.subject, n.project, n.folder, opaque(min(f.node_id)) AS node_id, f.line,
    (SELECT opaque(k.card_id) FROM brain.lessons l JOIN brain.card_lessons k ON k.lesson_id = l.id
      WHERE l.node_id = f.node_id
        AND (l.summary = f.summary OR f.line IN (SELECT line FROM brain.lesson_evidence WHERE lesson_id = l.id))
      ORDER BY l.summary, k.card_id LIMIT 1) AS id
  FROM ${FOUND} JOIN brain.nodes n ON n.id = f.node_id WHERE f.summary NOTNULL
  GROUP BY 1, 2, 3, 4, 5 ORDER BY count(*) DESC, 1, 2, 3, 4, 5 LIMIT ${MOST}`;

type Lesson = Record<"summary" | "level" | "project" | "node_id", string> &
  Record<"subject" | "folder" | "id", string | null> & { line: number | null };

const PLACES = `SELECT remote AS name, 1 AS isRemote FROM brain.project_places WHERE project = ?1 AND remote NOTNULL
  UNION SELECT coalesce(root, folder), 0 FROM brain.project_places WHERE project = ?1 AND coalesce(root, folder) NOTNULL`;

/** A project then went by a remote, by the folder of the work or one above it, or under an alias by its first folder. */
function scopesOf(db: Db, { level, subject, project, folder }: Lesson): string[] {
  if (level === "user") return ["everywhere"];
  if (level !== "project" && level !== "task" && subject) return [`${level === "model" ? "model" : "tool"} ${subject}`];
  const places = db.all<{ name: string; isRemote: number }>(PLACES, project);
  const names = places.filter(({ name, isRemote }, at) => isRemote || at === 0 || isWithin(folder ?? "", name));
  return [...new Set([project, ...names.map(({ name }) => withoutWorktree(name))])].map((name) => `project ${name}`);
}

/**
 * Makes the table `former_pages`: each page of a failure or lesson that release 0.1.0 made from the chosen nodes, with
 * the `id` that it has today, if any, and a place where it was seen.
 */
export function addFormerPages(db: Db): void {
  db.exec("CREATE TABLE main.former_pages (folder, former_id, id, node_id, line, PRIMARY KEY (folder, former_id))");
  db.exec(FAILURES);
  for (const lesson of db.all<Lesson>(LESSONS)) {
    const { summary, id, node_id, line } = lesson;
    for (const former_id of formerLessonIds(summary, scopesOf(db, lesson)))
      db.insert("main.former_pages", { folder: "cards", former_id, id, node_id, line });
  }
}
