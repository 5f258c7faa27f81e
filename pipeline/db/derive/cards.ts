import type { Derivation } from "./step.ts";

export function deriveCards(_derivation: Derivation): void {}
