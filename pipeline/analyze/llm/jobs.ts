import type { FailedAttempt } from "../../model/analysis-records.ts";

export const MAX_RETRIES = 3;

/** Trouble beyond this no longer moves a job forward. */
const MOST_TROUBLE = 40;

/** A job is one node with one log, so a node that grows starts afresh. The log's name ends in its hash. */
export function jobId(nodeId: string, activity: string): string {
  return `${nodeId}-${/(\w{1,16})\.jsonl$/.exec(activity)?.[1]}`;
}

/** How much a node has to explain. */
export function troubleOf(counts: { errors: number; signals: number; corrections: number }): number {
  return counts.errors + 3 * (counts.signals + counts.corrections);
}

/** Lower comes first: new nodes, then retries, then reanalysis; within each, the most trouble. */
export function priorityOf(isReanalysis: boolean, trouble: number, failedAttempts: number): number {
  return (isReanalysis ? 200 : 100) + (failedAttempts > 0 ? 50 : 0) - Math.min(trouble, MOST_TROUBLE);
}

export function isGivenUp(attempts: readonly FailedAttempt[]): boolean {
  return attempts.length > MAX_RETRIES || attempts.at(-1)?.final === true;
}

/** The attempts that count, by job: another model or prompt has a fresh start. */
export function attemptsByJob(
  all: readonly FailedAttempt[],
  model: string,
  prompt: string,
): Map<string, FailedAttempt[]> {
  const counting = all.filter((attempt) => attempt.model === model && attempt.prompt === prompt);
  counting.sort((a, b) => a.attempt - b.attempt);
  return Map.groupBy(counting, ({ job }) => job);
}
