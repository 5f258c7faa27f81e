import type { Db } from "../../db/connection.ts";

/** Shorter texts, such as "run it", are part of too many others. */
const SHORTEST = 12;

export function gist(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");
}

export function overlaps(a: string, b: string): boolean {
  return Math.min(a.length, b.length) < SHORTEST ? a === b : a.includes(b) || b.includes(a);
}

/**
 * Tells whether a text restates a lesson of these nodes, or the person's words behind one. Such a text stays out of
 * the notes, where it would get round review.
 */
export function lessonTest(db: Db, nodeIds: readonly string[]): (text: string) => boolean {
  const lessons = db.column<string>(
    `WITH own AS (SELECT * FROM lessons WHERE node_id IN (SELECT value FROM json_each(?)))
     SELECT summary FROM own UNION
     SELECT quote FROM own JOIN lesson_evidence ON lesson_id = own.id WHERE basis IN ('instruction', 'correction')`,
    JSON.stringify(nodeIds),
  );
  const gists = lessons.map(gist);
  return (text) => {
    const own = gist(text);
    return gists.some((lesson) => overlaps(own, lesson));
  };
}
