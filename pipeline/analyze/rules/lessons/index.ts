import type { Episode } from "../failures/episodes.ts";
import type { Prompt } from "../prompts/intent.ts";
import type { Stretch } from "../stretch.ts";
import { learnFromAbsence } from "./absence.ts";
import { learnFromCorrections } from "./corrections.ts";
import { learnFromDrift } from "./drift.ts";
import { learnFromFixes } from "./fixes.ts";
import { learnFromHabits } from "./habits.ts";
import { Harvest } from "./harvest.ts";
import { learnFromInstructions } from "./instructions.ts";
import { learnLanguage } from "./language.ts";
import { learnFromTraps } from "./traps.ts";

/** A person's words come first: where a node holds too many lessons, those are the ones to keep. */
export function harvestOf(stretch: Stretch, prompts: readonly Prompt[], episodes: readonly Episode[]): Harvest {
  const harvest = new Harvest();
  const spelledOut = learnFromInstructions(prompts, harvest);
  const others = prompts.filter((prompt) => !spelledOut.has(prompt));
  learnFromCorrections(stretch, others, harvest);
  learnFromHabits(others, harvest);
  learnLanguage(others, harvest);
  learnFromTraps(stretch, harvest);
  learnFromFixes(stretch, episodes, harvest);
  learnFromAbsence(stretch, episodes, harvest);
  learnFromDrift(stretch, new Set(episodes.flatMap(({ fix, failures }) => (fix ? failures : []))), harvest);
  return harvest;
}
