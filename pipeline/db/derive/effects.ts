import type { Derivation } from "./step.ts";

export function deriveEffects(_derivation: Derivation): void {}
