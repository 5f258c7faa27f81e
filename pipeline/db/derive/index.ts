import { deriveAnalyzerTables } from "./analyzer.ts";
import { deriveBoundaryEdges } from "./boundaries.ts";
import { deriveCards } from "./cards.ts";
import { deriveEffects } from "./effects.ts";
import { deriveLinks } from "./links.ts";
import { derivePatterns } from "./patterns.ts";
import { deriveProjectBrains } from "./project-brains.ts";
import { deriveProjects } from "./projects.ts";
import { deriveReports } from "./reports.ts";
import type { Derivation } from "./step.ts";

/** Each step may read the tables of those before it. */
export const DERIVATIONS: readonly ((derivation: Derivation) => void)[] = [
  deriveProjects,
  deriveBoundaryEdges,
  derivePatterns,
  deriveLinks,
  deriveCards,
  deriveEffects,
  deriveAnalyzerTables,
  deriveReports,
  deriveProjectBrains,
];
