import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BrainError } from "../../model/errors.ts";

/** Enough of Astro's output to hold an error with its stack. */
const SHOWN_CHARACTERS = 3000;

/** Unlike Astro's command line, its API can keep quiet about each page and still report errors. */
const SCRIPT = 'await (await import("astro")).build({ logLevel: "warn" }); process.exit(0);';

export interface AstroJob {
  work: string;
  database: string;
  base: string;
  env: NodeJS.ProcessEnv;
}

/**
 * Renders the pages into `.astro/site` in the work folder. Astro runs in a process of its own, with none of the user's
 * variables: it prints, changes the environment and keeps modules, and here it also gets the second core.
 */
export async function runAstro({ work, database, base, env }: AstroJob): Promise<void> {
  const logFile = join(work, "astro.log");
  const log = openSync(logFile, "w");
  const child = spawn(process.execPath, ["--input-type=module", "--eval", SCRIPT], {
    cwd: work,
    stdio: ["ignore", log, log],
    env: {
      PATH: env.PATH,
      SystemRoot: env.SystemRoot,
      HOME: work,
      NO_COLOR: "1",
      ASTRO_TELEMETRY_DISABLED: "1",
      PI_BRAIN_SITE_DATABASE: database,
      PI_BRAIN_SITE_BASE: base,
    },
  });
  closeSync(log);
  const ending = await new Promise<number | string | null>((resolve, reject) => {
    child.on("error", reject).on("exit", (code, signal) => resolve(signal ?? code));
  });
  if (ending === 0) return;
  throw new BrainError(
    `Astro could not build the site (${ending}):\n${readFileSync(logFile, "utf8").slice(-SHOWN_CHARACTERS).trim()}`,
    "The previous site is unchanged. If memory and disk space are free, install pi-brain again or report this.",
  );
}
