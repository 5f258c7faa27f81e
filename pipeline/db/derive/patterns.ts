import type { Derivation } from "./step.ts";

export function derivePatterns(_derivation: Derivation): void {}
