import type { AnalyzerDecision } from "../../model/findings.ts";
import { plural } from "../../model/words.ts";
import type { Ending } from "./story/outcome.ts";
import { hasFailed, type Stretch } from "./stretch.ts";

const LINES_NAMED = 5;

/** The judgements about failures and outcome that a reader of the log might have made otherwise. */
export function judgementsOf(
  { calls, log }: Stretch,
  { outcome, reason, changed, passing }: Ending,
): AnalyzerDecision[] {
  const groups = [
    {
      some: calls.filter(({ verdict }) => verdict === "expected"),
      decision: "Did not count a non-zero exit as a failure",
      reasoning: "It was the answer of a search, a comparison or a probe",
    },
    {
      some: calls.filter((call) => hasFailed(call) && call.verdict.masked),
      decision: "Took a check to have failed although its command exited with 0",
      reasoning: "The output shows the failure, and a pipe or a later command hid its exit status",
    },
  ];
  const decisions = groups.flatMap(({ some, decision, reasoning }) => {
    if (!some[0]) return [];
    const lines = some.slice(0, LINES_NAMED).map(({ event }) => event.result_line ?? event.line);
    const where = `${plural(some.length, "call")}: line ${lines.join(", ")}${some.length > LINES_NAMED ? ", …" : ""}`;
    return [{ timestamp: some[0].event.timestamp, decision, reasoning: `${reasoning} (${where}).` }];
  });
  const timestamp = log.events.at(-1)?.timestamp;
  const obvious = outcome === "unknown" || (outcome === "success" && (!changed || passing));
  return obvious || !timestamp
    ? decisions
    : [...decisions, { timestamp, decision: `Set the outcome to ${outcome}`, reasoning: reason }];
}
