import type { Problem } from "../model/errors.ts";
import {
  DECISION,
  type DecisionRecord,
  IMPORTED_STATE,
  type ImportedState,
  MISSING_TRANSCRIPT,
  type MissingTranscript,
  type ProjectRecord,
  REFINEMENT,
  RESET,
  type Refinement,
} from "../model/project-records.ts";
import { type RecordKind, TOMBSTONE } from "../model/record.ts";
import { readRecords } from "./records.ts";
import { forgottenBy } from "./tombstones.ts";

/** Each list is oldest first. */
export interface ProjectRecords {
  decisions: DecisionRecord[];
  resets: ProjectRecord[];
  imports: ImportedState[];
  missing: MissingTranscript[];
  refinements: Refinement[];
}

export function noRecords(): ProjectRecords {
  return { decisions: [], resets: [], imports: [], missing: [], refinements: [] };
}

/** The records of each project, without those of forgotten sessions and places. Invalid files go to `problems`. */
export function readProjectRecords(
  dir: string,
  projectOf: (place: ProjectRecord["place"]) => string,
  problems: Problem[],
): Map<string, ProjectRecords> {
  const isForgotten = forgottenBy(readRecords(dir, TOMBSTONE).records);
  const byProject = new Map<string, ProjectRecords>();

  function sort<Value extends ProjectRecord>(kind: RecordKind<Value>, listIn: (all: ProjectRecords) => Value[]): void {
    const read = readRecords(dir, kind);
    problems.push(...read.problems);
    for (const record of read.records) {
      if (isForgotten({ id: "", session: record.session, ...record.place })) continue;
      const project = projectOf(record.place);
      const records = byProject.get(project) ?? noRecords();
      byProject.set(project, records);
      listIn(records).push({ ...record, at: new Date(record.at).toISOString() });
    }
  }

  sort(DECISION, ({ decisions }) => decisions);
  sort(RESET, ({ resets }) => resets);
  sort(IMPORTED_STATE, ({ imports }) => imports);
  sort(MISSING_TRANSCRIPT, ({ missing }) => missing);
  sort(REFINEMENT, ({ refinements }) => refinements);
  return byProject;
}
