import type { Command } from "commander";
import { plural } from "../../model/words.ts";
import { cleaningLines } from "../cleaning.ts";
import { sayProblems } from "../closing.ts";
import { invocation, withExamples } from "../invocation.ts";

export function define(command: Command): void {
  command
    .description("scrub the stored files with today's rules and the config's patterns")
    .option("--dry-run", "list the files that would change, and write nothing")
    .action(async (options: { dryRun?: boolean }) => {
      const { brain, output, context } = invocation(command);
      const { redact } = await import("../../run/upkeep/redact.ts");
      const result = await redact(brain, options, context);
      sayProblems(output, "Not searched:", result.unread);
      const kinds = Object.keys(result.secrets).sort().join(", ");
      const found = `${options.dryRun ? "Would scrub" : "Scrubbed"} ${plural(result.written.length, "file")}${kinds && ` (${kinds})`}. Replace any secret that was pushed.`;
      output.result(result, [
        result.written.length > 0 ? found : "No stored file holds a secret that today's rules know.",
        ...cleaningLines(output, result),
      ]);
    });
  withExamples(command, "redact --dry-run", "redact && pi-brain sync");
}
