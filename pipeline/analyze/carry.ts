import type { ActivityLog } from "../model/activity.ts";
import type { AnalyzerDecision, Evidence } from "../model/findings.ts";
import type { BrainNode } from "../model/node.ts";
import { withAnalysis } from "./analyzer.ts";
import { analysisOf, combine, type ModelFindings, modelFindingsOf, OUTCOME_DECISION } from "./llm/combine.ts";
import { locateQuote } from "./quotes.ts";

/** The findings whose quotes stand in another log, with their places in it. */
function relocate(findings: ModelFindings, previous: BrainNode, next: BrainNode, log: ActivityLog): ModelFindings {
  const found = ({ quote, seq }: Evidence): Evidence[] => [locateQuote(log, quote, seq) ?? []].flat();
  const errorSeq = (seq: number | undefined): number | undefined => {
    const failed = previous.model_observations.tool_use_errors.find((error) => error.seq === seq);
    return failed && next.model_observations.tool_use_errors.find(({ call_id }) => call_id === failed.call_id)?.seq;
  };
  return {
    ...findings,
    lessons: findings.lessons.flatMap((lesson) => {
      const evidence = lesson.evidence.flatMap(found);
      const lost = evidence.length === 0 && lesson.evidence.length > 0;
      return lost ? [] : { ...lesson, evidence, error_seq: errorSeq(lesson.error_seq) };
    }),
    decisions: findings.decisions.flatMap((decision) =>
      decision.evidence ? found(decision.evidence).map((evidence) => ({ ...decision, evidence })) : decision,
    ),
  };
}

/** How the work ended is the one thing that later events are sure to overtake. */
function withoutOutcome(findings: ModelFindings): ModelFindings {
  const analyzerDecisions = findings.analyzerDecisions.filter(({ decision }) => !decision.startsWith(OUTCOME_DECISION));
  return { ...findings, outcome: undefined, analyzerDecisions };
}

function keptDecision({ metadata }: BrainNode, model: string): AnalyzerDecision {
  return {
    timestamp: metadata.ended_at ?? metadata.timestamp,
    decision: `Kept the analysis that ${model} made of an earlier part of this work`,
    reasoning:
      "The session has changed since the model read it. The title, the summary and the model's findings cover the " +
      "earlier part; the outcome, failures and counts cover all of it. The node waits for a model to read it again.",
  };
}

/**
 * The rules' new version of a node, keeping what a model said of the previous one.
 * Give `logOf`, the log of `next`, wherever events may have moved; the model's quotes are then verified again.
 */
export function keepModelAnalysis(previous: BrainNode, next: BrainNode, logOf?: () => ActivityLog): BrainNode {
  const { analyzed_by, analyzer_version } = previous.metadata;
  if (!analyzed_by) return next;
  const rules = analysisOf(next);
  let findings = modelFindingsOf(previous);
  if (logOf && previous.source.activity !== next.source.activity)
    findings = relocate(findings, previous, next, logOf());
  if (analyzed_by.activity !== next.source.activity) {
    findings = withoutOutcome(findings);
    rules.analyzerDecisions = [...rules.analyzerDecisions, keptDecision(next, analyzed_by.model)];
  }
  const { analysis, fromRules } = combine(rules, findings);
  const ofRules = { version: next.metadata.analyzer_version ?? "", findings: fromRules };
  const metadata = { ...next.metadata, analyzer_version, analyzed_by: { ...analyzed_by, rules: ofRules } };
  return withAnalysis({ ...next, metadata }, analysis);
}
