import { stableId } from "../core/ids.ts";
import type { Db } from "../db/connection.ts";
import type { Derivation } from "../db/derivation.ts";
import { describeBackTest, examplesOf, sumUp } from "./back-test.ts";
import { compileRule } from "./compile.ts";
import { type StoredNode, storedSessions } from "./history.ts";
import { type Replays, replaySession } from "./replay.ts";
import type { Trigger } from "./schema.ts";
import { scopeOfCard, type TriggerScope } from "./scope.ts";

export interface ScopedTrigger {
  trigger: Trigger;
  scope: TriggerScope;
}

function idOf({ trigger, scope }: ScopedTrigger): string {
  return stableId("trigger", JSON.stringify([trigger.when, scope.project, scope.model]));
}

/** The trigger of each card that has one, by the card's id. */
export function cardTriggers(db: Db): Map<string, ScopedTrigger> {
  const rows = db.all<{ id: string; scope: string; subject: string | null; trigger: string }>(
    "SELECT id, scope, subject, trigger FROM cards WHERE trigger IS NOT NULL",
  );
  return new Map(rows.map((row) => [row.id, { trigger: JSON.parse(row.trigger), scope: scopeOfCard(row) }]));
}

/** What a card's trigger finds in the sessions that gave it an opportunity. */
export function storedReplays(db: Db, scoped: ScopedTrigger): Replays {
  const rows = db.all<{ session: string; opportunities: number; hits: string }>(
    "SELECT session_key AS session, opportunities, hits FROM trigger_replays WHERE trigger_id = ?",
    idOf(scoped),
  );
  return new Map(rows.map(({ session, opportunities, hits }) => [session, { opportunities, hits: JSON.parse(hits) }]));
}

/** Marks the sessions that changed, whose replay may be left to a later update. */
export function expireReplays({ db }: Derivation): void {
  db.exec("UPDATE replayed SET stamp = '' WHERE id IN changed_sessions");
}

/** Replays the new triggers over all sessions, and the others over the sessions that changed. */
function updateReplays(db: Db, triggers: ScopedTrigger[], sessions: Map<string, StoredNode[]>): void {
  const rules = [...new Map(triggers.map((scoped) => [idOf(scoped), scoped]))].map(([id, { trigger, scope }]) => ({
    ...{ id, scope },
    rule: compileRule(trigger.when),
  }));
  const stamps = new Map<string, string | null>(rules.map(({ id }) => [id, null]));
  for (const [key, nodes] of sessions) stamps.set(key, stableId(JSON.stringify(nodes)));
  const isValid = ({ id, stamp }: { id: string; stamp: string | null }): boolean => stamps.get(id) === stamp;
  const known = db.all<{ id: string; stamp: string | null }>("SELECT id, stamp FROM replayed");
  const outdated = JSON.stringify(known.filter((row) => !isValid(row)).map(({ id }) => id));
  const list = "(SELECT value FROM json_each(?1))";
  db.run(`DELETE FROM replayed WHERE id IN ${list}`, outdated);
  db.run(`DELETE FROM trigger_replays WHERE trigger_id IN ${list} OR session_key IN ${list}`, outdated);

  const done = new Set(known.filter(isValid).map(({ id }) => id));
  const newRules = rules.filter(({ id }) => !done.has(id));
  for (const [key, nodes] of sessions) {
    for (const [{ id, scope }, { opportunities, hits }] of replaySession(
      db,
      key,
      nodes,
      done.has(key) ? newRules : rules,
    )) {
      // Only these rows tell which sessions a model took part in.
      if (opportunities === 0 && scope.model === undefined) continue;
      db.insert("trigger_replays", { trigger_id: id, session_key: key, opportunities, hits: JSON.stringify(hits) });
    }
  }
  for (const [id, stamp] of stamps) if (!done.has(id)) db.insert("replayed", { id, stamp });
}

export function deriveBackTests({ db }: Derivation): void {
  const triggers = cardTriggers(db);
  const sessions = triggers.size > 0 ? storedSessions(db) : new Map<string, StoredNode[]>();
  updateReplays(db, [...triggers.values()], sessions);
  const projects = [...sessions.values()].flatMap((nodes) => [...new Set(nodes.map(({ project }) => project))]);
  const sessionsOf = Map.groupBy(projects, (project) => project);
  db.exec("DELETE FROM card_tests; DELETE FROM card_test_examples");
  for (const [card_id, scoped] of triggers) {
    const { project, model } = scoped.scope;
    const replays = storedReplays(db, scoped);
    const inScope = model ? replays.size : project ? (sessionsOf.get(project)?.length ?? 0) : sessions.size;
    const { hits, allSessions, ...figures } = sumUp(scoped.trigger, replays, inScope);
    const sentence = describeBackTest({ ...figures, allSessions });
    db.insert("card_tests", { card_id, ...figures, all_sessions: allSessions, sentence });
    for (const { node, seq, session, at, failed, text } of examplesOf(hits)) {
      db.insert("card_test_examples", {
        card_id,
        node_id: node,
        seq,
        session_key: session,
        timestamp: at,
        failed,
        text,
      });
    }
  }
}
