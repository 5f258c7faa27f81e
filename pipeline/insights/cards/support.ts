import type { Scope } from "../../model/card.ts";
import type { Confidence, Lesson } from "../../model/findings.ts";
import { compareText } from "../../model/words.ts";

/** Whose words a quote is: what a person typed, the agent's reply or call, or anything else, mostly a call's output. */
export type Voice = "person" | "agent" | "output";

/** One lesson of one node: a time that something came up. */
export interface Sighting {
  id: string;
  node: string;
  session: string;
  at: string;
  /** A project is named as `nodes.project` names it. */
  scope: Scope;
  text: string;
  /** A model's explanation. The rules' details only restate the evidence, and are left out. */
  details: string;
  confidence: Confidence;
  basis: Lesson["basis"] | null;
  pattern: string | null;
  evidence: { key: string | null; quote: string; line: number | null; voice: Voice }[];
}

const WEIGHT: Record<Confidence, number> = { high: 1, medium: 0.6, low: 0.2 };
/** A person's word ranks with what the agent found out in two sessions. */
export const PERSON_WEIGHT = 2;

/** An analyzer's label is not enough: the lesson must quote what a person typed. */
export function isFromPerson({ basis, evidence }: Sighting): boolean {
  return (basis === "instruction" || basis === "correction") && evidence.some(({ voice }) => voice === "person");
}

function strength(sighting: Sighting): number {
  return WEIGHT[sighting.confidence] * (isFromPerson(sighting) ? PERSON_WEIGHT : 1);
}

export function countSessions(sightings: readonly Sighting[]): number {
  return new Set(sightings.map(({ session }) => session)).size;
}

/** A person's own instruction, or enough sessions. Lessons of low confidence count for neither. */
export function isSupported(sightings: readonly Sighting[], leastSessions: number): boolean {
  const sure = sightings.filter(({ confidence }) => confidence !== "low");
  return sure.some(isFromPerson) || countSessions(sure) >= leastSessions;
}

/** Each session counts once, by its strongest lesson, so that one long loop cannot outrank many sessions. */
export function scoreOf(sightings: readonly Sighting[]): number {
  const best = new Map<string, number>();
  for (const each of sightings) best.set(each.session, Math.max(best.get(each.session) ?? 0, strength(each)));
  return Math.round([...best.values()].reduce((sum, value) => sum + value, 0) * 100) / 100;
}

/** The strongest first; then the wording that came up most, and the earliest. */
export function bestFirst(sightings: readonly Sighting[]): Sighting[] {
  const byText = Map.groupBy(sightings, ({ text }) => text);
  const uses = ({ text }: Sighting): number => byText.get(text)?.length ?? 0;
  return sightings.toSorted(
    (a, b) => strength(b) - strength(a) || uses(b) - uses(a) || compareText(a.at, b.at) || compareText(a.id, b.id),
  );
}

/** The failure pattern that most of the lessons would have prevented. */
export function patternOf(sightings: readonly Sighting[]): string | undefined {
  const groups = Map.groupBy(
    sightings.flatMap(({ pattern }) => pattern ?? []),
    (pattern) => pattern,
  );
  return [...groups].sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || compareText(a, b))[0]?.[0];
}
