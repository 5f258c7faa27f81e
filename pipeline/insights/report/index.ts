import type { Db } from "../../db/connection.ts";
import { addDays, dayOf } from "../../model/time.ts";
import { compareText } from "../../model/words.ts";
import { tally } from "../effect/judge.ts";
import { actionsOf, callsNamed } from "../patterns/opportunity.ts";
import { addSpending, noSpending } from "../patterns/spending.ts";
import { exampleOf } from "./example.ts";
import {
  type Occurred,
  occurredDuring,
  type Sighted,
  sightedBefore,
  type Work,
  workBefore,
  workDuring,
} from "./facts.ts";
import { cardsBefore, effectsIn, lessonFor } from "./lessons.ts";
import { type Period, periodEnding } from "./period.ts";
import { byFrequency, costliestFirst, gravestFirst, isRoutine } from "./ranking.ts";
import { hasStopped, lifeOf, trendOf } from "./trend.ts";
import { type DatedTrial, trialFinder } from "./trials.ts";
import type { Activity, GonePattern, Report, ReportedPattern } from "./types.ts";

/** Four weeks hold each weekday equally often. */
const BASELINE_DAYS = 28;

function callsIn(work: readonly Work[]): number {
  return work.reduce((sum, { calls }) => sum + calls, 0);
}

function activityOf(work: readonly Work[], found: readonly (Sighted & { isFailure: number })[]): Activity {
  const sessions = new Set([...work, ...found].map(({ session }) => session)).size;
  return { sessions, calls: callsIn(work), failures: found.filter(({ isFailure }) => isFailure).length };
}

/** What went wrong in a period, from what the brain holds up to its end. */
export function buildReport(db: Db, period: Period): Report {
  const { start, end, timeZone } = period;
  const before = periodEnding(addDays(period.first, -1), Math.max(BASELINE_DAYS, period.days), timeZone);
  const [work, earlierWork] = [workDuring(db, period), workBefore(db, start)];
  const [occurred, sighted] = [occurredDuring(db, period), sightedBefore(db, start)];
  const [trialsDuring, trialsBefore] = [trialFinder(work), trialFinder(earlierWork)];
  const workedIn = new Set(work.map(({ project }) => project));
  const occurredOf = Map.groupBy(occurred, ({ pattern }) => pattern);
  const sightedOf = Map.groupBy(sighted, ({ pattern }) => pattern);
  const cards = cardsBefore(db, end);

  function named(id: string): { id: string; kind: string; description: string } {
    const sql = "SELECT kind, pattern AS description FROM failure_patterns WHERE id = ?";
    return { id, kind: "other", description: "", ...db.get<{ kind: string; description: string }>(sql, id) };
  }

  /** Only in the projects where it has occurred: turning to another project makes nothing grow or go. */
  function exposure(id: string): { actions: string[]; during: DatedTrial[]; earlier: DatedTrial[] } {
    const [now, then] = [occurredOf.get(id) ?? [], sightedOf.get(id) ?? []];
    const all = [...now, ...then];
    const [projects, actions] = [byFrequency(all.map(({ project }) => project)), actionsOf(all)];
    return { actions, during: trialsDuring(projects, actions, now), earlier: trialsBefore(projects, actions, then) };
  }

  function describe(first: Occurred, all: readonly Occurred[]): ReportedPattern {
    const id = first.pattern;
    const { actions, during, earlier } = exposure(id);
    const baseline = earlier.filter((trial) => trial.start >= before.start);
    const count = callsIn(work.filter(({ action }) => actions.length === 0 || actions.includes(action ?? "")));
    const projects = byFrequency(all.map(({ project }) => project));
    const last = sightedOf.get(id)?.at(-1);
    return {
      ...named(id),
      trend: trendOf(all.length, during, baseline, earlier),
      occurrences: all.length,
      calls: first.isFailure ? { count, name: callsNamed(actions) } : null,
      sessions: tally(during),
      baseline: tally(baseline),
      lastBefore: last ? dayOf(last.timestamp, timeZone) : null,
      spent: all.reduce(addSpending, noSpending()),
      resolved: all.filter(({ isResolved }) => isResolved).length,
      models: byFrequency(all.map(({ model }) => model)),
      projects,
      example: exampleOf(db, first, all),
      lesson: lessonFor(db, { id, projects }, cards, end),
    };
  }

  /** A pattern is named once: in the period in which its silence becomes too long for chance. */
  function gone([id, all]: [string, Sighted[]]): GonePattern[] {
    const last = all.at(-1);
    if (!last || all.length < 3 || occurredOf.has(id) || !all.some(({ project }) => workedIn.has(project))) return [];
    const { during, earlier } = exposure(id);
    if (hasStopped(earlier) || !hasStopped([...earlier, ...during])) return [];
    const { active, since } = lifeOf([...earlier, ...during]);
    const lastSeen = dayOf(last.timestamp, timeZone);
    return [{ id, description: named(id).description, lastSeen, sessions: tally(active), sessionsSince: since }];
  }

  const spent = occurred.reduce(addSpending, noSpending());
  const described = [...occurredOf.values()].flatMap((all) => (all[0] ? describe(all[0], all) : []));
  const ranked = costliestFirst(described, spent);
  const recent = sighted.filter(({ timestamp }) => timestamp >= before.start);
  return {
    period,
    ...activityOf(work, occurred),
    spent,
    baseline: { days: before.days, ...activityOf(workDuring(db, before), recent) },
    hasHistory: earlierWork.length > 0,
    patterns: ranked.filter((pattern) => pattern.calls && !isRoutine(pattern)),
    routine: ranked.filter(isRoutine),
    behaviours: gravestFirst(ranked.filter(({ calls }) => !calls)),
    gone: [...sightedOf].flatMap(gone).sort((a, b) => b.sessions.count - a.sessions.count || compareText(a.id, b.id)),
    effects: effectsIn(db, cards, period),
  };
}
