import type { Analyzer } from "../analyzer.ts";
import { episodesOf } from "./failures/episodes.ts";
import { toolErrors } from "./failures/errors.ts";
import { harvestOf } from "./lessons/index.ts";
import { promptsOf } from "./prompts/intent.ts";
import { promptingNotes } from "./prompts/notes.ts";
import { quirksOf } from "./quirks.ts";
import { judgementsOf } from "./reasons.ts";
import { signalsOf } from "./signals/index.ts";
import { decisionsOf } from "./story/decisions.ts";
import { filesTouched } from "./story/files.ts";
import { goalOf } from "./story/goal.ts";
import { summaryOf, titleOf } from "./story/headline.ts";
import { hadClearGoal, isNewProject, typeOf } from "./story/kind.ts";
import { endingOf } from "./story/outcome.ts";
import { tagsOf, topicsOf } from "./story/subjects.ts";
import { readStretch } from "./stretch.ts";
import { RULES_VERSION } from "./version.ts";

/** The default analysis: a pure function of one node's activity log. docs/analysis.md has the rules in brief. */
export const rulesAnalyzer: Analyzer = {
  version: RULES_VERSION,
  analyze(input) {
    const stretch = readStretch(input);
    const episodes = episodesOf(stretch.calls);
    const prompts = promptsOf(stretch);
    const goal = goalOf(stretch);
    const files = filesTouched(stretch);
    const ending = endingOf(stretch, prompts, new Set(episodes.flatMap(({ fix, failures }) => (fix ? [] : failures))));
    const title = titleOf(stretch, goal, files);
    const clear = hadClearGoal(stretch, goal);
    const signals = signalsOf(stretch, prompts, episodes);
    const harvest = harvestOf(stretch, prompts, episodes);
    return {
      title,
      summary: summaryOf(stretch, goal, files, ending),
      type: typeOf(stretch, goal, files),
      outcome: ending.outcome,
      isNewProject: isNewProject(stretch, goal),
      hadClearGoal: clear,
      decisions: decisionsOf(stretch),
      filesTouched: files,
      lessons: harvest.lessons,
      errors: toolErrors(stretch.log, episodes),
      intents: prompts.map(({ seq, event, intent }) => ({ seq, line: event.line, intent })),
      signals,
      quirks: quirksOf(stretch, signals),
      ...promptingNotes(prompts, goal, clear, ending),
      tags: tagsOf(stretch, files),
      topics: topicsOf(stretch, title, files),
      analyzerDecisions: [...harvest.decisions, ...judgementsOf(stretch, ending)],
    };
  },
};
