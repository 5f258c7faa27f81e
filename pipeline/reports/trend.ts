import { compareText } from "../core/text.ts";
import { hitsIn, isClearlyLower, type Trial } from "../failures/statistics.ts";
import type { Sighted, Work } from "./facts.ts";
import type { Trend } from "./types.ts";

export interface DatedTrial extends Trial {
  session: string;
  start: string;
}

/** The sessions of these projects that had the opportunity, oldest first. Empty `actions` means any work. */
type TrialFinder = (projects: readonly string[], actions: readonly string[], hits: readonly Sighted[]) => DatedTrial[];

function oldestFirst(a: DatedTrial, b: DatedTrial): number {
  return compareText(a.start, b.start);
}

function trialsOf(work: readonly Work[], actions: readonly string[], hits: readonly Sighted[]): DatedTrial[] {
  const trials = new Map<string, DatedTrial>();
  const trialFor = (session: string, start: string): DatedTrial => {
    const trial = trials.get(session) ?? { session, start, hit: false, size: 0 };
    if (start < trial.start) trial.start = start;
    trials.set(session, trial);
    return trial;
  };
  for (const { session, action, start, calls } of work) {
    if (actions.length === 0 || actions.includes(action ?? "")) trialFor(session, start).size += calls;
  }
  for (const { session, timestamp } of hits) {
    const trial = trialFor(session, timestamp);
    trial.hit = true;
    trial.size--;
  }
  return [...trials.values()];
}

/** The number of trials, of a list in order, that start no later than this. */
function countUpTo(trials: readonly DatedTrial[], start: string): number {
  let [low, high] = [0, trials.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((trials[middle]?.start ?? "") <= start) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A long list and a short one, both in order, as one. */
function merged(many: readonly DatedTrial[], few: readonly DatedTrial[]): DatedTrial[] {
  const all: DatedTrial[] = [];
  let at = 0;
  const copyUpTo = (end: number): void => {
    for (; at < end; at++) all.push(many[at] as DatedTrial);
  };
  for (const trial of few) {
    copyUpTo(countUpTo(many, trial.start));
    all.push(trial);
  }
  copyUpTo(many.length);
  return all;
}

/** Trials in order, with what it takes to choose among them by number. */
interface Escaped {
  trials: DatedTrial[];
  projects: Int32Array;
  places: Map<string, number>;
}

/** A session in one project is the same trial for every pattern that it escaped, so those are made and sorted once. */
export function trialFinder(work: readonly Work[]): TrialFinder {
  const rowsOf = Map.groupBy(work, ({ session }) => session);
  const projectOf = (session: string): string => rowsOf.get(session)?.[0]?.project ?? "";
  const spanning = new Set<string>();
  for (const { session, project } of work) if (projectOf(session) !== project) spanning.add(session);
  const inOneProject = work.filter(({ session }) => !spanning.has(session));
  const names = [...new Set(work.map(({ project }) => project))];
  const numbers = new Map(names.map((name, number) => [name, number]));
  const escaped = new Map<string, Escaped>();

  function escapedWith(actions: readonly string[]): Escaped {
    const known = escaped.get(actions.join());
    if (known) return known;
    const trials = trialsOf(inOneProject, actions, []).sort(oldestFirst);
    const projects = Int32Array.from(trials, ({ session }) => numbers.get(projectOf(session)) ?? 0);
    const made = { trials, projects, places: new Map(trials.map(({ session }, at) => [session, at])) };
    escaped.set(actions.join(), made);
    return made;
  }

  return (projects, actions, hits) => {
    const [wanted, hit] = [new Set(projects), new Set(hits.map(({ session }) => session))];
    const rows = [...new Set([...hit, ...spanning])].flatMap((session) => rowsOf.get(session) ?? []);
    const others = trialsOf(
      rows.filter(({ project }) => wanted.has(project)),
      actions,
      hits,
    );
    const all = escapedWith(actions);
    const [isWanted, isHit] = [names.map((name) => wanted.has(name)), new Uint8Array(all.trials.length)];
    for (const session of hit) isHit[all.places.get(session) ?? all.trials.length] = 1;
    const spared = all.trials.filter((_, at) => isWanted[all.projects[at] ?? 0] && !isHit[at]);
    return merged(spared, others.sort(oldestFirst));
  };
}

/** A silence counts when chance would give one as long less often than this. */
const UNLIKELY = 0.01;

/** The sessions from a pattern's first occurrence to its last, and the number since. */
export function lifeOf(trials: readonly Trial[]): { active: Trial[]; since: number } {
  const end = trials.findLastIndex(({ hit }) => hit) + 1;
  return {
    active: trials.slice(
      Math.max(
        0,
        trials.findIndex(({ hit }) => hit),
      ),
      end,
    ),
    since: trials.length - end,
  };
}

/**
 * Whether a pattern has stopped. Were its rate steady, its occurrences after the first would fall anywhere among the
 * sessions since then; this is the chance that all of them come as early as they did.
 */
export function hasStopped(trials: readonly Trial[]): boolean {
  const { active, since } = lifeOf(trials);
  const hits = hitsIn(active);
  let chance = 1;
  for (let hit = 1; hit < hits; hit++) chance *= (active.length - hit) / (active.length + since - hit);
  return hits >= 3 && chance < UNLIKELY;
}

/** `earlier` is all that came before the period, and `baseline` its last days. */
export function trendOf(
  occurrences: number,
  during: readonly Trial[],
  baseline: readonly Trial[],
  earlier: readonly Trial[],
): Trend {
  if (hitsIn(earlier) === 0) return occurrences > 1 ? "new" : "once";
  if (hasStopped(earlier)) return "back";
  return isClearlyLower(baseline, during) ? "growing" : "seen";
}
