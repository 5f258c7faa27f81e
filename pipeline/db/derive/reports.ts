import type { Derivation } from "./step.ts";

export function deriveReports(_derivation: Derivation): void {}
