import { claudeSession, codexSession, piSession, type SessionBuilder } from "./sessions/index.ts";

const AGENTS = [piSession, claudeSession, codexSession];

/** Some days of work by all three agents, with pauses, failures, fixes and instructions. */
export function history(count: number): SessionBuilder[] {
  return Array.from({ length: count }, (_, index) => {
    const start = new Date(Date.UTC(2026, 2, 2, 9) + index * 5 * 3_600_000).toISOString();
    const session = AGENTS[index % 3]?.({
      name: `day-${index}`,
      start,
      cwd: `/home/dev/project-${index % 2}`,
    }) as SessionBuilder;
    return session
      .prompt(`Fix the rounding of invoice totals in report ${index}. Always use pnpm here.`)
      .fail("pytest -q", "bash: pytest: command not found", 127)
      .shell("uv run pytest -q", { result: "12 passed", usage: { input: 1000 + index, output: 7 } })
      .edit("src/invoice.py", "round(x)", "round(x, 2)")
      .reply("Totals now keep their cents.")
      .pause(20)
      .prompt("No, use Decimal instead.")
      .reply("Changed to Decimal.", { input: 50 + index, output: 3, cacheRead: 900 });
  });
}
