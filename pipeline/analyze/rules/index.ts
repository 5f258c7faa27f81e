import { isTyped } from "../../model/events.ts";
import { oneLine } from "../../model/words.ts";
import type { Analyzer } from "../analyzer.ts";
import { RULES_VERSION } from "./version.ts";

export const rulesAnalyzer: Analyzer = {
  version: RULES_VERSION,
  analyze({ log }) {
    const asked = log.events.find(isTyped)?.payload.text ?? "Untitled";
    return {
      title: oneLine(asked, 80),
      summary: oneLine(asked, 300),
      type: "other",
      outcome: "unknown",
      isNewProject: false,
      hadClearGoal: null,
      decisions: [],
      filesTouched: [],
      lessons: [],
      errors: [],
      intents: [],
      signals: [],
      quirks: [],
      promptingWins: [],
      promptingFailures: [],
      tags: [],
      topics: [],
      analyzerDecisions: [],
    };
  },
};
