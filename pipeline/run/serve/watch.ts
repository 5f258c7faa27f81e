import { setTimeout as sleep } from "node:timers/promises";

export interface Pace {
  /** Between two looks. Work begins once a look finds no further change. */
  lookEveryMs: number;
  /** A session that is written to without pause is taken in after this many looks. */
  patientLooks: number;
  /** A failed round is tried again after this many looks, or at the next change. */
  retryLooks: number;
}

export interface Watched {
  /** A value that changes whenever there is something new. */
  look(): string;
  round(): Promise<void>;
  onFailure(error: unknown): void;
}

/** Looking, unlike the system's notices, also sees folders that are made later and those on network drives. */
export const USUAL_PACE: Pace = { lookEveryMs: 1500, patientLooks: 10, retryLooks: 40 };

/**
 * Runs a round at the start and after each change, one at a time, until `signal` aborts.
 * What changes during a round leads to another.
 */
export async function watch(watched: Watched, signal: AbortSignal, pace: Pace = USUAL_PACE): Promise<void> {
  const look = (): string => {
    try {
      return watched.look();
    } catch (error) {
      // The round meets the same fault and reports it, once.
      return String(error);
    }
  };
  let [handled, previous]: (string | undefined)[] = [undefined, look()];
  let [waited, retryIn] = [0, Number.POSITIVE_INFINITY];
  while (!signal.aborted) {
    const seen = look();
    retryIn--;
    waited = seen === handled ? 0 : waited + 1;
    if (retryIn <= 0 || (waited > 0 && seen === previous) || waited >= pace.patientLooks) {
      [handled, waited, retryIn] = [seen, 0, Number.POSITIVE_INFINITY];
      await watched.round().catch((error: unknown) => {
        retryIn = pace.retryLooks;
        if (!signal.aborted) watched.onFailure(error);
      });
    }
    previous = seen;
    await sleep(pace.lookEveryMs, undefined, { signal }).catch(() => {});
  }
}
