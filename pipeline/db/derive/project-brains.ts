import type { Derivation } from "./step.ts";

export function deriveProjectBrains(_derivation: Derivation): void {}
