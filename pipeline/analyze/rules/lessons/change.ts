import type { Lesson } from "../../../model/findings.ts";
import type { Step } from "../shell/steps.ts";
import type { Call, FailedCall } from "../stretch.ts";

/** A failure and the call that resolved it, for the rules that say what made the difference. */
export interface Change {
  failed: FailedCall;
  fixed: Call;
  /** The failed call's output. */
  output: string;
  /** How often it failed. */
  attempts: number;
  /** The calls in between that may have changed something. */
  between: Call[];
}

export interface ShellChange extends Change {
  before: Step;
  after: Step;
}

/** What a rule makes of a change. Without a summary, the rule applies but cannot be put in lasting words. */
export type Advice = { summary: string | undefined } & Partial<
  Pick<Lesson, "level" | "confidence" | "basis" | "subject">
>;
