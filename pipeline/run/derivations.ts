import { deriveAnalyzerTables } from "../analysis/queue/derive.ts";
import { deriveProjectBrains } from "../briefing/derive.ts";
import type { Stage, Step } from "../db/derivation.ts";
import { deriveBoundaryEdges } from "../db/edges.ts";
import { deriveSearchIndex } from "../db/search-text.ts";
import { deriveModelStats, derivePatterns } from "../failures/derive.ts";
import { deriveCards } from "../lessons/derive.ts";
import { deriveEffects } from "../lessons/effect/measure.ts";
import { clearLearned } from "../lessons/learn/derive.ts";
import { deriveLinks } from "../links/derive.ts";
import { deriveModelCalls } from "../llm/calls.ts";
import { deriveReports } from "../reports/files.ts";
import { deriveSessions } from "../sessions/derive.ts";
import { deriveBackTests, expireReplays } from "../triggers/derive.ts";
import { deriveFirings } from "../triggers/firings.ts";

export const DERIVATIONS: Readonly<Record<Stage, readonly Step[]>> = {
  nodes: [deriveSessions, deriveSearchIndex, derivePatterns, expireReplays],
  links: [deriveBoundaryEdges, deriveLinks, deriveModelStats],
  lessons: [
    clearLearned,
    deriveCards,
    deriveBackTests,
    deriveFirings,
    deriveEffects,
    deriveAnalyzerTables,
    deriveModelCalls,
  ],
  briefings: [deriveProjectBrains],
  reports: [deriveReports],
};
