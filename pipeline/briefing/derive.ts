import { jsonText } from "../core/files.ts";
import { contentHash } from "../core/ids.ts";
import type { Db } from "../db/connection.ts";
import type { Derivation } from "../db/derivation.ts";
import { storeRecordedPlace } from "../projects/tables.ts";
import { type ContextSettings, projectContext } from "./context.ts";
import { updateEpisodes } from "./episodes.ts";
import type { NoteSection } from "./markdown.ts";
import { type NodeWork, nodeWork } from "./node-work.ts";
import { sharedNotes, workNotes } from "./notes.ts";
import { noRecords, type ProjectRecords, readProjectRecords } from "./records.ts";
import { idList, type NodeHead, nodeHeads } from "./sessions.ts";
import { type ProjectBrain, type ProjectInputs, projectBrain } from "./state.ts";

/** The state comes from a project's latest nodes, so its cost is bounded and commands of long ago drop out. */
const RECENT_NODES = 40;

const DROP_OLD_WORK = `DELETE FROM node_work
  WHERE (SELECT project FROM nodes WHERE id = node_id) = ? AND node_id NOT IN (SELECT value FROM json_each(?))`;

function storeSettings({ db, brain: { config } }: Derivation): void {
  const { max_chars, notes } = config.context;
  const settings: ContextSettings = { max_chars, notes, sync: config.hooks.sync };
  db.exec("DELETE FROM context_settings");
  db.insert("context_settings", { settings: JSON.stringify(settings) });
}

function cachedWork(db: Db, node: NodeHead): NodeWork {
  const { id } = node;
  let [work] = db.column<string>("SELECT work FROM node_work WHERE node_id = ?", id);
  if (work === undefined) {
    work = JSON.stringify(nodeWork(db, node));
    db.insert("node_work", { node_id: id, work });
  }
  return JSON.parse(work);
}

function lastModel(db: Db, recent: readonly NodeHead[]): string | undefined {
  const last = recent.findLast(({ subagent }) => subagent === null);
  const sql = "SELECT model FROM responses WHERE node_id = ? AND NOT relayed ORDER BY timestamp DESC, key LIMIT 1";
  return db.column<string>(sql, last?.id)[0];
}

/** A task belongs to the folder and machine where it was begun, and is not the state of the team. */
function workByCheckout(db: Db, inputs: ProjectInputs, whole: ProjectBrain): NoteSection[] {
  const main = inputs.nodes.filter(({ subagent }) => subagent === null);
  const checkouts = [...Map.groupBy(main, ({ computer, folder }) => `${computer} ${folder}`).values()];
  if (checkouts.length === 0) return [workNotes(whole)];
  const only = checkouts.length === 1;
  return checkouts.flatMap((all) => {
    const nodes = all.filter(({ id }) => inputs.work.has(id));
    if (!nodes[0]) return [];
    const { computer, folder } = nodes[0];
    return {
      ...workNotes(only ? whole : projectBrain(db, { ...inputs, nodes })),
      checkout: { computer, folder, only },
    };
  });
}

function storeBrain(db: Db, project: string, records: ProjectRecords, inputs: string): void {
  const nodes = nodeHeads(db, "project", [project]);
  const recent = nodes.slice(-RECENT_NODES);
  db.run(DROP_OLD_WORK, project, idList(recent));
  const work = new Map(recent.map((node) => [node.id, cachedWork(db, node)]));
  const brain = projectBrain(db, { project, nodes, work, records });
  db.run("DELETE FROM project_brains WHERE project = ?", project);
  db.insert("project_brains", {
    project,
    state: jsonText(brain.state),
    markdown: "",
    updated_at: brain.lastUpdate.updated_at,
    notes: JSON.stringify([...workByCheckout(db, { project, nodes, work, records }, brain), ...sharedNotes(brain)]),
    last_update: jsonText(brain.lastUpdate),
    model: lastModel(db, recent),
    inputs,
  });
}

/** Each project's brain.json and brain.md, and each session's episode. */
export function deriveProjectBrains(derivation: Derivation): void {
  const { db, brain, problems } = derivation;
  storeSettings(derivation);
  const recordsOf = readProjectRecords(brain.dir, (place) => derivation.projects.at(place), problems);
  updateEpisodes(db, recordsOf);

  const projects = [...new Set([...db.column<string>("SELECT DISTINCT project FROM nodes"), ...recordsOf.keys()])];
  const changed = new Set(db.column<string>("SELECT name FROM changed_projects"));
  db.run("DELETE FROM project_brains WHERE project NOT IN (SELECT value FROM json_each(?))", JSON.stringify(projects));
  for (const project of projects) {
    const records = recordsOf.get(project) ?? noRecords();
    const inputs = contentHash(JSON.stringify(records));
    const [stored] = db.column<string>("SELECT inputs FROM project_brains WHERE project = ?", project);
    if (stored !== inputs || changed.has(project)) storeBrain(db, project, records, inputs);
    // Cards can change without any node of the project changing.
    const { markdown } = projectContext(db, project);
    const worked = derivation.projects.placeOf(project);
    const place = worked ?? Object.values(records).flat()[0]?.place ?? {};
    if (!worked) storeRecordedPlace(db, project, place);
    db.run(
      "UPDATE project_brains SET markdown = ?1, place = ?2 WHERE project = ?3 AND (markdown != ?1 OR place IS NOT ?2)",
      markdown,
      JSON.stringify(place),
      project,
    );
  }
}
