import type { SQLOutputValue } from "node:sqlite";
import { stableId } from "../../model/ids.ts";
import type { Db } from "../connection.ts";
import { Echoes, sentencesOf } from "./echoes.ts";
import { withoutPaths, withoutQuotes } from "./masks.ts";
import type { PublicName } from "./names.ts";

/** Every prompt, and every other piece of a session that an analysis has quoted. */
const VERBATIM = `SELECT payload ->> 'text' AS text FROM brain.activity_events
  WHERE event_type = 'user_message' AND source != 'system'
  UNION ALL SELECT quote FROM brain.lesson_evidence
  UNION ALL SELECT quote FROM brain.key_decisions WHERE quote IS NOT NULL
  UNION ALL SELECT message FROM brain.tool_errors WHERE message IS NOT NULL`;

/** Gives the connection the SQL functions that the rules call. */
export function defineFunctions(db: Db, publicName: PublicName): void {
  let echoes: Echoes | undefined;

  function withoutEchoes(text: string): string | null {
    if (!echoes) {
      echoes = new Echoes();
      for (const row of db.prepare(VERBATIM).iterate()) echoes.add(String(row.text));
    }
    const kept = sentencesOf(text).filter((sentence) => !echoes?.repeats(sentence));
    const masked = withoutPaths(kept.join(" "));
    return /\p{L}/u.test(masked.replaceAll("[path]", "")) ? masked : null;
  }

  const functions: Record<string, (text: string) => string | null> = {
    opaque: (id) => (/^[0-9a-f]{8,64}$/.test(id) ? id : stableId("published", id)),
    without_paths: withoutPaths,
    // Quotes go first, as one may span sentences.
    own_words: (text) => withoutEchoes(withoutQuotes(text)),
    reviewed_words: withoutEchoes,
  };
  for (const [name, apply] of Object.entries(functions)) {
    db.sqlite.function(name, (value: SQLOutputValue) => (value === null ? null : apply(String(value))));
  }
  db.sqlite.function("public_name", (kind: SQLOutputValue, name: SQLOutputValue) =>
    name === null ? null : publicName(String(kind), String(name)),
  );
}
