import type { Located } from "../../insights/project-state/locate.ts";
import { splitReason } from "../../insights/project-state/phrases.ts";
import { BrainError, UsageError } from "../../model/errors.ts";
import { isIncluded } from "../../model/project.ts";
import { DECISION, RESET } from "../../model/project-records.ts";
import type { LoggedDecision } from "../../model/project-state.ts";
import type { Brain } from "../../store/brain.ts";
import type { Writer } from "../../store/writer.ts";
import { changeBrain, refresh, type Settled, settle } from "../change.ts";
import type { RunContext } from "../context.ts";
import { findProject } from "./find.ts";
import { redactAll } from "./redact.ts";

export interface Remembered {
  text: string;
  why?: string | undefined;
  implications?: string[] | undefined;
}

/** A decision is read at the start of every session, so it has to be short. */
const MAX_DECISION_CHARS = 1000;

async function recordFor<Result>(
  brain: Brain,
  wanted: string,
  context: RunContext,
  message: string,
  write: (writer: Writer, located: Located) => Result,
): Promise<Settled & Result & { project: string }> {
  return changeBrain(brain, context, async (writer) => {
    await refresh(writer, context);
    const located = findProject(brain, wanted, context);
    const { project, place } = located;
    if (writer.catalog.isForgotten({ id: "", ...place }) || !isIncluded(place, brain.config.projects, context.home)) {
      throw new BrainError(
        `${project} is left out of this brain, so nothing was recorded.`,
        "Check projects.include and projects.exclude in config.yaml, and whether the project was forgotten.",
      );
    }
    const result = write(writer, { project, place: redactAll(brain, place) });
    return { project, ...result, ...(await settle(writer, context, message)) };
  });
}

export function remember(
  brain: Brain,
  wanted: string,
  given: Remembered,
  context: RunContext,
): Promise<Settled & { project: string; decision: LoggedDecision }> {
  const { text, why, implications = [] } = redactAll(brain, given);
  const stated = text.replace(/^\s*remember this decision:/i, "").trim();
  if (stated === "" || stated.length > MAX_DECISION_CHARS) {
    throw new UsageError(
      stated === "" ? "The decision is empty." : `The decision is longer than ${MAX_DECISION_CHARS} characters.`,
      'Give it in a sentence or two, such as: pi-brain remember "Store prices in cents" --why "floats round"',
    );
  }
  return recordFor(brain, wanted, context, "Record a decision", (writer, { place }) => {
    const at = context.now().toISOString();
    const parts = why === undefined ? splitReason(stated) : { decision: stated, rationale: why };
    const decision = { when: at, ...parts, implications };
    writer.addRecord(DECISION, { at, place, origin: "command", ...decision });
    return { decision };
  });
}

/** Starts the working state afresh. Decisions, cards, commands and episodes stay. */
export function reset(
  brain: Brain,
  wanted: string,
  context: RunContext,
): Promise<Settled & { project: string; at: string }> {
  return recordFor(brain, wanted, context, "Reset a project's working state", (writer, { place }) => {
    const at = context.now().toISOString();
    writer.addRecord(RESET, { at, place });
    return { at };
  });
}
