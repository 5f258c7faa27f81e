import { join } from "node:path";
import { databaseFile } from "../../db/connection.ts";
import { BrainError, messageOf } from "../../model/errors.ts";
import { stableId } from "../../model/ids.ts";
import { figure } from "../../model/words.ts";
import { findSessionFiles } from "../../sources/discover.ts";
import { openBrain } from "../../store/brain.ts";
import { listFiles, stampOf } from "../../store/files.ts";
import type { RunContext } from "../context.ts";
import { ingest } from "../ingest/index.ts";
import { sourcePaths } from "../ingest/plan.ts";
import { type CurrentSite, currentSite } from "./current.ts";
import type { Watched } from "./watch.ts";

/** The sessions, what people edit by hand, and brain.db, which any other command that writes will change. */
function inputsOf(dir: string, context: RunContext): string {
  const { files } = findSessionFiles(sourcePaths(openBrain(dir), [], context));
  const own = ["config.yaml", ...listFiles(dir, "lessons")].map((file) => join(dir, file));
  const stamps = [...own, databaseFile(dir)].map((path) => path + stampOf(path));
  return stableId([...stamps, ...files.map(({ path, stamp }) => path + stamp)].join("\n"));
}

/** What `serve --watch` looks at and does. The config is read anew each time. */
export function followSessions(
  dir: string,
  base: string | undefined,
  context: RunContext,
  onSite: (site: CurrentSite) => void,
): Watched {
  return {
    look: () => inputsOf(dir, context),
    async round(): Promise<void> {
      const brain = openBrain(dir);
      const { new_nodes, changed_nodes, failed } = await ingest(brain, {}, context);
      for (const { file, reason } of failed) context.say(`Failed: ${file}: ${reason}`);
      const site = await currentSite(brain, base, context);
      onSite(site);
      if (site.built) context.say(`Site updated. Nodes: ${figure(new_nodes)} new, ${figure(changed_nodes)} changed.`);
    },
    onFailure(error: unknown): void {
      const hint = error instanceof BrainError ? ` ${error.hint}` : "";
      context.say(`The site was not updated: ${messageOf(error)}${hint}\nStill serving the last one, and watching.`);
    },
  };
}
