import type { Analysis, Lesson } from "../../model/findings.ts";
import { stableId } from "../../model/ids.ts";
import type { BrainNode } from "../../model/node.ts";

/** What makes two findings the same, for each list that the rules and a model both add to. */
const IDENTITY: { [List in keyof Lists]: (item: Lists[List]) => string } = {
  decisions: ({ what }) => what,
  lessons: ({ level, summary }) => `${level} ${summary}`,
  quirks: ({ model, observation }) => `${model} ${observation}`,
  promptingWins: String,
  promptingFailures: String,
  tags: String,
  topics: String,
  analyzerDecisions: ({ decision }) => decision,
};

type ListName =
  "decisions" | "lessons" | "quirks" | "promptingWins" | "promptingFailures" | "tags" | "topics" | "analyzerDecisions";
type Lists = { [List in ListName]: Analysis[List][number] };
type Listed = { [List in ListName]: Lists[List][] };

const LIST_NAMES = Object.keys(IDENTITY) as ListName[];

/** All that a model may say. Counts, failures, intents, signals and files are the rules' alone. */
export interface ModelFindings extends Listed, Pick<Analysis, "title" | "summary" | "type"> {
  /** Where these are absent, the rules' stand. */
  outcome?: Analysis["outcome"] | undefined;
  hadClearGoal?: boolean | undefined;
  /** By the id of the failed call. */
  causes: ReadonlyMap<string, string>;
}

function markOf<List extends ListName>(list: List, item: Lists[List]): string {
  return stableId(list, IDENTITY[list](item)).slice(0, 8);
}

function itemsOf<List extends ListName>(lists: Listed, list: List): Lists[List][] {
  return lists[list];
}

function eachList(make: <List extends ListName>(list: List) => Lists[List][]): Listed {
  return Object.fromEntries(LIST_NAMES.map((list) => [list, make(list)])) as Listed;
}

function without(lists: Listed, marks: readonly string[]): Listed {
  const dropped = new Set(marks);
  return eachList((list) => itemsOf(lists, list).filter((item) => !dropped.has(markOf(list, item))));
}

function allMarks(lists: Listed): string[] {
  return LIST_NAMES.flatMap((list) => itemsOf(lists, list).map((item) => markOf(list, item)));
}

/** Whether two lessons rest on the same words, so that the model's is a rewording of the rules'. */
function sameEvidence(a: Lesson, b: Lesson): boolean {
  return a.evidence.some((one) =>
    b.evidence.some(({ seq, quote }) => seq === one.seq && (quote.includes(one.quote) || one.quote.includes(quote))),
  );
}

/** The analysis that both make, and the marks of the findings in it that are the rules'. */
export function combine(rules: Analysis, model: ModelFindings): { analysis: Analysis; fromRules: string[] } {
  const lessons = rules.lessons.filter((lesson) => !model.lessons.some((other) => sameEvidence(lesson, other)));
  const kept = without({ ...rules, lessons }, allMarks(model));
  const analysis = {
    ...rules,
    ...eachList((list) => [...itemsOf(model, list), ...itemsOf(kept, list)]),
    title: model.title,
    summary: model.summary,
    type: model.type,
    outcome: model.outcome ?? rules.outcome,
    hadClearGoal: model.hadClearGoal ?? rules.hadClearGoal,
    errors: rules.errors.map((error) => ({ ...error, cause: model.causes.get(error.call_id ?? "") })),
  };
  return { analysis, fromRules: allMarks(kept).sort() };
}

/** The reverse of `withAnalysis`. */
export function analysisOf(node: BrainNode): Analysis {
  const { classification, content, model_observations: observed } = node;
  return {
    title: content.title ?? "",
    summary: content.summary,
    type: classification.type,
    outcome: content.outcome,
    isNewProject: classification.is_new_project,
    hadClearGoal: classification.had_clear_goal,
    decisions: content.key_decisions,
    filesTouched: content.files_touched,
    lessons: Object.values(node.lessons).flat(),
    errors: observed.tool_use_errors,
    intents: node.prompts,
    signals: node.signals,
    quirks: observed.model_quirks,
    promptingWins: observed.prompting_wins,
    promptingFailures: observed.prompting_failures,
    tags: node.semantic.tags,
    topics: node.semantic.topics,
    analyzerDecisions: node.daemon_meta.decisions,
  };
}

/** All in a node that the rules did not put there, which takes in what a person has added to the file. */
export function modelFindingsOf(node: BrainNode): ModelFindings {
  const analysis = analysisOf(node);
  const { title, summary, type, outcome, hadClearGoal, errors } = analysis;
  return {
    ...without(analysis, node.metadata.analyzed_by?.rules?.findings ?? []),
    title,
    summary,
    type,
    outcome,
    hadClearGoal: hadClearGoal ?? undefined,
    causes: new Map(errors.flatMap(({ call_id, cause }) => (call_id && cause ? [[call_id, cause]] : []))),
  };
}

/** Opens the decision in which a model overrules the rules' outcome. */
export const OUTCOME_DECISION = "Changed the outcome";
