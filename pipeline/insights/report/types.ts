import type { Tally } from "../effect/judge.ts";
import type { Effect } from "../effect/measure.ts";
import type { Spending } from "../patterns/spending.ts";
import type { Period } from "./period.ts";

/** `once`: a first and single occurrence. `seen`: seen before, with no change that stands out from chance. */
export type Trend = "new" | "growing" | "back" | "once" | "seen";

export interface Example {
  node: string;
  line: number | null;
  /** What was tried; absent for a behaviour. */
  tried: string | null;
  message: string;
  /** The call that resolved it. */
  fix: string | null;
  /** The files that were changed between the two. */
  edited: string[];
}

export interface PatternLesson {
  text: string;
  /** Absent while no card has been proposed or written for it. */
  card?: { id: string; status: string };
}

export interface ReportedPattern {
  id: string;
  kind: string;
  description: string;
  trend: Trend;
  occurrences: number;
  /** The period's calls of the kinds in which it occurs. Null for a behaviour. */
  calls: { count: number; name: string } | null;
  /** Of the sessions that had the opportunity, in the projects where it has occurred. */
  sessions: Tally;
  /** The same for the days before the period. */
  baseline: Tally;
  /** The last day on which it occurred before the period. */
  lastBefore: string | null;
  spent: Spending;
  resolved: number;
  /** The most frequent first. */
  models: string[];
  projects: string[];
  example: Example;
  lesson: PatternLesson | null;
}

export interface GonePattern {
  id: string;
  description: string;
  lastSeen: string;
  /** From its first occurrence to its last. */
  sessions: Tally;
  sessionsSince: number;
}

export interface ReportedEffect extends Effect {
  card: string;
  text: string;
  /** Whether the verdict was another when the period began. */
  isNews: boolean;
}

export interface Activity {
  sessions: number;
  calls: number;
  failures: number;
}

export interface Report extends Activity {
  period: Period;
  spent: Spending;
  baseline: Activity & { days: number };
  /** Whether any session came before the period. */
  hasHistory: boolean;
  /** The costliest first. */
  patterns: ReportedPattern[];
  /** Slips that the agent put right at once. */
  routine: ReportedPattern[];
  behaviours: ReportedPattern[];
  gone: GonePattern[];
  effects: ReportedEffect[];
}
