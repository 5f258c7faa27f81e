import { lstatSync, renameSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { RunContext } from "../core/context.ts";
import { jsonText, readJson, stampOf } from "../core/files.ts";
import { stableId } from "../core/ids.ts";
import { decisionId, type LoggedDecision, type ProjectState, ProjectStateSchema } from "../core/project-state.ts";
import { readDatabase } from "../db/connection.ts";
import type { Place } from "../projects/resolve.ts";
import { redactAll } from "../redact/index.ts";
import type { Brain } from "../store/brain.ts";
import type { Writer } from "../store/writer.ts";
import type { OutputFolder, Published } from "./output.ts";
import { DECISION, IMPORTED_STATE, PlaceSchema } from "./records.ts";

function backUp(file: string, reason: string, { now, say }: RunContext): void {
  const backup = `${file}.${now().toISOString().slice(0, 10)}-${stableId(stampOf(file)).slice(0, 6)}.bak`;
  renameSync(file, backup);
  say(`${file}: ${reason}. It is kept as ${backup}, and written anew.`);
}

/** The folder of a project that has since been renamed still says where its work happened. */
function placeOf({ folder, place }: OutputFolder): Place | undefined {
  if (place) return place;
  const loaded = readJson(folder, "brain.last_update.json", z.object({ place: PlaceSchema }));
  return "value" in loaded ? loaded.value.place : undefined;
}

function logged(brain: Brain, project: string | undefined): LoggedDecision[] {
  const sql = "SELECT state -> 'decisions' FROM project_brains WHERE project = ?";
  return JSON.parse(readDatabase(brain.dir, (db) => db.column<string>(sql, project)[0]) ?? "[]");
}

/** The time that a text names, if it names one that has passed. */
function pastTime(text: string, now: Date): string | undefined {
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : Number.NaN;
  return time > 0 && time <= now.getTime() ? new Date(time).toISOString() : undefined;
}

/** The decisions that pi-brain did not write into the file, and has not recorded since. */
function addedDecisions(brain: Brain, output: OutputFolder, state: ProjectState): LoggedDecision[] {
  const written = new Set(state.signals.decision_ids);
  const known = logged(brain, output.project).flatMap((entry) => [entry, { ...entry, when: "" }].map(decisionId));
  const others = state.decisions.filter((entry) => !written.has(decisionId(entry)));
  return redactAll(brain, others).filter((entry) => !known.includes(decisionId(entry)));
}

/** Records what a touched brain.json adds. Whatever cannot be recorded is kept in a backup. */
export async function adopt(
  brain: Brain,
  output: OutputFolder,
  published: Published,
  context: RunContext,
  writerFor: () => Promise<Writer>,
): Promise<boolean> {
  const file = join(output.folder, "brain.json");
  const loaded = lstatSync(file).isFile() ? readJson(output.folder, "brain.json", ProjectStateSchema) : undefined;
  const place = placeOf(output);
  if (!loaded || "problem" in loaded || !place) {
    const fault = loaded && "problem" in loaded ? loaded.problem.reason : "not a regular file of a known project";
    backUp(file, fault, context);
    return false;
  }

  const state = loaded.value;
  const ids = state.signals.decision_ids;
  const now = context.now();
  const added = addedDecisions(brain, output, state);
  if (added.length > 0 || !ids) {
    const writer = await writerFor();
    for (const [index, entry] of added.entries()) {
      // A millisecond apart, so that the entries keep their order.
      const time = Date.parse((!ids && pastTime(entry.when, now)) || now.toISOString());
      const at = new Date(time + index).toISOString();
      writer.addRecord(DECISION, { at, place, origin: ids ? "hand" : "import", ...entry, when: entry.when || at });
    }
    if (!ids) {
      const at = pastTime(state.signals.last_updated_at, now) ?? now.toISOString();
      writer.addRecord(IMPORTED_STATE, { at, place, state: redactAll(brain, { ...state, decisions: [] }) });
    }
  }

  const rest = { ...state, decisions: state.decisions.filter((entry) => ids?.includes(decisionId(entry))) };
  if (!ids) backUp(file, "imported", context);
  else if (published.wrote(file, jsonText(rest)) === false) {
    backUp(file, "only new decisions can be added by hand, and more was changed", context);
  }
  return added.length > 0 || !ids;
}
