import type { Derivation } from "./step.ts";

export function deriveLinks(_derivation: Derivation): void {}
