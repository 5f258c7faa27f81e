import type { Episode } from "../failures/episodes.ts";
import type { Prompt } from "../prompts/intent.ts";
import type { Stretch } from "../stretch.ts";
import { learnFromCorrections } from "./corrections.ts";
import { learnFromDrift } from "./drift.ts";
import { learnFromFixes } from "./fixes.ts";
import { Harvest } from "./harvest.ts";
import { learnFromInstructions } from "./instructions.ts";
import { learnFromTraps } from "./traps.ts";

/** A person's words come first: where a node holds too many lessons, those are the ones to keep. */
export function harvestOf(stretch: Stretch, prompts: readonly Prompt[], episodes: readonly Episode[]): Harvest {
  const harvest = new Harvest();
  const spelledOut = learnFromInstructions(prompts, harvest);
  const corrections = prompts.filter((prompt) => prompt.intent === "correction" && !spelledOut.has(prompt));
  learnFromCorrections(stretch, corrections, harvest);
  learnFromTraps(stretch, harvest);
  learnFromFixes(stretch, episodes, harvest);
  learnFromDrift(stretch, new Set(episodes.flatMap(({ fix, failures }) => (fix ? failures : []))), harvest);
  return harvest;
}
