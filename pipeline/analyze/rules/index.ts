import type { Analyzer } from "../analyzer.ts";
import { episodesOf } from "./failures/episodes.ts";
import { toolErrors } from "./failures/errors.ts";
import { learnFromFixes } from "./lessons/fixes.ts";
import { Harvest } from "./lessons/harvest.ts";
import { learnFromInstructions } from "./lessons/instructions.ts";
import { promptsOf } from "./prompts/intent.ts";
import { filesTouched } from "./story/files.ts";
import { goalOf } from "./story/goal.ts";
import { summaryOf, titleOf } from "./story/headline.ts";
import { endingOf } from "./story/outcome.ts";
import { readStretch } from "./stretch.ts";
import { RULES_VERSION } from "./version.ts";

export const rulesAnalyzer: Analyzer = {
  version: RULES_VERSION,
  analyze(input) {
    const stretch = readStretch(input);
    const episodes = episodesOf(stretch.calls);
    const prompts = promptsOf(stretch);
    const goal = goalOf(stretch);
    const files = filesTouched(stretch);
    const ending = endingOf(stretch, prompts, episodes);
    const harvest = new Harvest();
    learnFromInstructions(prompts, harvest);
    learnFromFixes(stretch, episodes, harvest);
    return {
      title: titleOf(stretch, goal, files),
      summary: summaryOf(stretch, goal, files, ending),
      type: "other",
      outcome: ending.outcome,
      isNewProject: false,
      hadClearGoal: null,
      decisions: [],
      filesTouched: files,
      lessons: harvest.lessons,
      errors: toolErrors(stretch.log, episodes),
      intents: prompts.map(({ seq, event, intent }) => ({ seq, line: event.line, intent })),
      signals: [],
      quirks: [],
      promptingWins: [],
      promptingFailures: [],
      tags: [],
      topics: [],
      analyzerDecisions: harvest.decisions,
    };
  },
};
