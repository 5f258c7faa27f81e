import type { Db } from "../db/connection.ts";
import type { Projects } from "../projects/lookup.ts";
import { readProjects } from "../projects/tables.ts";
import type { Scope } from "./card.ts";

/** Translates between a project as files name it, by what was seen, and as the database names it today. */
export interface ScopeNames {
  resolve(seen: Scope): Scope;
  seen(resolved: Scope): Scope;
}

function translating(translate: (name: string) => string): (scope: Scope) => Scope {
  const memo = new Map<string, string>();
  return (scope) => {
    if (scope.kind !== "project" || scope.subject === undefined) return scope;
    if (!memo.has(scope.subject)) memo.set(scope.subject, translate(scope.subject));
    return { kind: "project", subject: memo.get(scope.subject) };
  };
}

export function scopeNames(projects: Projects): ScopeNames {
  return {
    resolve: translating((name) => projects.resolve(name)),
    seen: translating((name) => projects.storedName(name)),
  };
}

/** Whether an accepted card's project has another name than when the cards were last derived. */
export function hasMovedCards(db: Db): boolean {
  const projects = readProjects(db);
  const sql =
    "SELECT DISTINCT subject, subject_seen AS seen FROM cards WHERE status = 'accepted' AND scope = 'project'";
  return db.all<{ subject: string; seen: string }>(sql).some(({ subject, seen }) => projects.resolve(seen) !== subject);
}
