import { compareText } from "../../model/words.ts";
import type { Trial } from "../effect/statistics.ts";
import type { Sighted, Work } from "./facts.ts";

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

/** A session in one project is the same trial for every pattern that it escaped, so those are made and sorted once. */
export function trialFinder(work: readonly Work[]): TrialFinder {
  const rowsOf = Map.groupBy(work, ({ session }) => session);
  const projectOf = (session: string): string => rowsOf.get(session)?.[0]?.project ?? "";
  const spanning = new Set<string>();
  for (const { session, project } of work) if (projectOf(session) !== project) spanning.add(session);
  const inOneProject = work.filter(({ session }) => !spanning.has(session));
  const escaped = new Map<string, { project: string; trial: DatedTrial }[]>();

  function escapedWith(actions: readonly string[]): { project: string; trial: DatedTrial }[] {
    const key = actions.join();
    const trials =
      escaped.get(key) ??
      trialsOf(inOneProject, actions, [])
        .sort(oldestFirst)
        .map((trial) => ({ project: projectOf(trial.session), trial }));
    escaped.set(key, trials);
    return trials;
  }

  return (projects, actions, hits) => {
    const [wanted, hit] = [new Set(projects), new Set(hits.map(({ session }) => session))];
    const rows = [...new Set([...hit, ...spanning])].flatMap((session) => rowsOf.get(session) ?? []);
    const others = trialsOf(
      rows.filter(({ project }) => wanted.has(project)),
      actions,
      hits,
    );
    return escapedWith(actions)
      .filter(({ project, trial }) => wanted.has(project) && !hit.has(trial.session))
      .map(({ trial }) => trial)
      .concat(others)
      .sort(oldestFirst);
  };
}
