import { readFileSync } from "node:fs";
import { join } from "node:path";
import { placeHash, type Tombstone } from "../../model/record.ts";
import { dayOf } from "../../model/time.ts";
import { fieldsOf, parseUnmeasured, textOf } from "../../sources/input/json.ts";
import type { Brain } from "../../store/brain.ts";
import type { Catalog } from "../../store/catalog.ts";
import { listFiles } from "../../store/files.ts";
import { readNode } from "../../store/nodes.ts";
import { forgottenBy } from "../../store/tombstones.ts";
import type { Edits } from "./edits.ts";

/** Cards have rules of their own, and a project's brain.md is derived. */
const NOT_SEARCHED = /^records\/(?:tombstone|proposal|verdict|ballot)\/|^projects\/[^/]+\/brain\./;

/** The first and the last day of each of these nodes in which a call failed or an agent's behaviour was noted. */
function reportedDays({ dir, config }: Brain, catalog: Catalog, nodes: ReadonlySet<string>): [string, string][] {
  return [...nodes].flatMap((id): [string, string][] => {
    const file = catalog.current(id)?.file;
    const loaded = file === undefined ? undefined : readNode(dir, file);
    if (!loaded || !("value" in loaded)) return [];
    const { metadata, signals, model_observations } = loaded.value;
    if (signals.length + model_observations.tool_use_errors.length === 0) return [];
    const { timestamp, ended_at = timestamp } = metadata;
    return [[dayOf(timestamp, config.timezone), dayOf(ended_at, config.timezone)]];
  });
}

/** A report's tables quote failures without naming their nodes. Its heading gives the days that it covers. */
function covers(report: string, spans: readonly [string, string][]): boolean {
  const [first, last = first] = report.split("\n", 1)[0]?.match(/\d{4}-\d\d-\d\d/g) ?? [];
  return first !== undefined && last !== undefined && spans.some(([start, end]) => start <= last && end >= first);
}

/** Removes the episodes, records and reports that speak of these nodes, or of a forgotten session or project. */
export function sweepMentions(
  brain: Brain,
  catalog: Catalog,
  tombstones: readonly Tombstone[],
  nodes: ReadonlySet<string>,
  edits: Edits,
): void {
  const ids = new Set([...nodes, ...tombstones.flatMap(({ sessions = [] }) => sessions)]);
  const places = new Set(tombstones.flatMap(({ places = [] }) => places));
  const isForgotten = forgottenBy(tombstones);
  const days = reportedDays(
    brain,
    catalog,
    new Set([...nodes].filter((id) => edits.has(catalog.current(id)?.file ?? ""))),
  );

  function speaksOfThem(file: string, text: string): boolean {
    if (text.match(/[\w-]+/g)?.some((word) => ids.has(word))) return true;
    if (file.startsWith("reports/")) {
      const words = places.size > 0 ? (text.replaceAll("\\", "").match(/[\w~./:-]+/g) ?? []) : [];
      return covers(text, days) || words.some((word) => places.has(placeHash(word.replace(/[.:]$/, ""))));
    }
    const record = fieldsOf(parseUnmeasured(text));
    const { folder, root, remote } = fieldsOf(record.place);
    const session = textOf(record.session) ?? textOf(record.session_id);
    return isForgotten({ id: "", session, folder: textOf(folder), root: textOf(root), remote: textOf(remote) });
  }

  for (const file of ["projects", "records", "reports"].flatMap((folder) => listFiles(brain.dir, folder))) {
    if (!NOT_SEARCHED.test(file) && speaksOfThem(file, readFileSync(join(brain.dir, file), "utf8")))
      edits.set(file, null);
  }
}
