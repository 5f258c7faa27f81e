import { join } from "node:path";
import { databaseFile } from "../../db/connection.ts";
import { BrainError, describeProblem, messageOf } from "../../model/errors.ts";
import { contentHash } from "../../model/ids.ts";
import { figure } from "../../model/words.ts";
import { findSessionFiles } from "../../sources/discover.ts";
import { type Brain, openBrain } from "../../store/brain.ts";
import { listFiles, stampOf } from "../../store/files.ts";
import type { RunContext } from "../context.ts";
import { ingest } from "../ingest/index.ts";
import { sourcePaths } from "../ingest/plan.ts";
import { type CurrentSite, currentSite } from "./current.ts";
import type { Watched } from "./watch.ts";

/** All that an ingest reads. */
function sessionsState(brain: Brain, context: RunContext): string {
  const { files } = findSessionFiles(sourcePaths(brain, [], context));
  return contentHash(JSON.stringify([brain.config, files.map(({ path, stamp }) => path + stamp)]));
}

/** Cards are edited by hand, and any other command that writes changes brain.db. */
function brainState(dir: string): string {
  const files = [databaseFile(dir), ...listFiles(dir, "lessons").map((file) => join(dir, file))];
  return contentHash(files.map((file) => file + stampOf(file)).join("\n"));
}

/** What `serve --watch` looks at and does. The config is read anew each time. */
export function followSessions(
  dir: string,
  base: string | undefined,
  context: RunContext,
  onSite: (site: CurrentSite) => void,
): Watched {
  let ingested: string | undefined;

  /** An ingest changes brain.db. If that led to another, a model's cap for one run would mean nothing. */
  async function ingestNew(brain: Brain): Promise<string> {
    const state = sessionsState(brain, context);
    if (state === ingested) return "";
    const { new_nodes, changed_nodes, failed } = await ingest(brain, {}, context);
    ingested = state;
    for (const problem of failed) context.say(`Failed: ${describeProblem(problem)}`);
    return ` Nodes: ${figure(new_nodes)} new, ${figure(changed_nodes)} changed.`;
  }

  return {
    look: () => sessionsState(openBrain(dir), context) + brainState(dir),
    async round(): Promise<void> {
      const brain = openBrain(dir);
      const news = await ingestNew(brain);
      const site = await currentSite(brain, base, context);
      onSite(site);
      if (site.built) context.say(`Site updated.${news}`);
    },
    onFailure(error: unknown): void {
      const hint = error instanceof BrainError ? ` ${error.hint}` : "";
      context.say(`The site was not updated: ${messageOf(error)}${hint}\nStill serving the last one, and watching.`);
    },
  };
}
