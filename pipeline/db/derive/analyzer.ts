import type { Derivation } from "./step.ts";

export function deriveAnalyzerTables(_derivation: Derivation): void {}
