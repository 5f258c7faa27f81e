import { plural } from "../model/words.ts";
import type { Settled } from "../run/change.ts";
import type { SyncResult } from "../run/sync/index.ts";
import { openBrain } from "../store/brain.ts";
import type { Invocation } from "./invocation.ts";

export function syncLines({ url, branch, received, pushed, renumbered, dropped }: SyncResult): string[] {
  const versions = [
    dropped && `${plural(dropped, "node version")} from here said the same as the remote's`,
    renumbered && `${plural(renumbered, "node version")} from here got a new number`,
  ].filter(Boolean);
  return [
    `Synced ${branch} with ${url}: ${plural(received, "file")} received, ${plural(pushed, "commit")} pushed.`,
    ...(versions.length > 0 ? [`${versions.join("; ")}.`] : []),
  ];
}

/** For `--push`: syncs, then prints the command's result with the state after that. A failed push still shows what was done. */
export async function pushAfter<Result extends Settled>(
  { brain, output, context }: Invocation,
  result: Result,
  describe: (result: Result) => string[],
): Promise<void> {
  const { sync } = await import("../run/sync/index.ts");
  const synced = await sync(openBrain(brain.dir), context).catch((error: unknown) => {
    for (const line of describe(result)) output.say(line);
    throw error;
  });
  const final = { ...result, ...synced, commit: result.commit };
  output.result(final, [...syncLines(synced), ...describe(final)]);
}
