import { compareText } from "../core/text.ts";
import { checkoutFinder } from "../projects/checkouts.ts";
import { type Clues, isTopicBranch } from "../projects/clues.ts";
import type { Visited } from "../projects/evidence.ts";
import { groupPlaces } from "../projects/group.ts";
import { nameProjects, onMachine } from "../projects/names.ts";
import { type Aliases, observed, type Place } from "../projects/resolve.ts";
import { storePlace } from "../projects/tables.ts";
import type { Db } from "./connection.ts";

type NodeRow = Record<"node_id" | "visit" | "place" | "started_at", string> & Record<"branch" | "clues", string | null>;

/** In the order of their claims, with which the stamps begin. */
const CHANGED = `SELECT l.id AS node_id, visit, place, started_at, git_branch AS branch, clues
  FROM loaded_nodes l LEFT JOIN nodes n ON n.id = l.id LEFT JOIN project_clues c ON c.node_id = l.id
  WHERE visit IN changed_visits ORDER BY stamp`;

/** A node that names no remote has the first that its session's commands showed in the same folder. */
function placeNodes(db: Db): void {
  db.exec("DELETE FROM node_places WHERE visit IN changed_visits");
  for (const rows of Map.groupBy(db.all<NodeRow>(CHANGED), ({ visit }) => visit).values()) {
    const nodes = rows.map((row) => {
      const own: Place = JSON.parse(row.place);
      // A node whose project a person chose has no computer, and is left where it was put.
      const clues: Clues | undefined = row.clues && own.computer ? JSON.parse(row.clues) : undefined;
      return { ...row, own, clues };
    });
    const shown = nodes.find(({ clues }) => clues?.remote)?.clues?.remote;
    for (const { own, clues, branch, ...row } of nodes) {
      const { computer, inRepository, remote = shown } = own;
      db.insert("node_places", {
        ...row,
        place: JSON.stringify({ ...observed(own), remote, computer, inRepository }),
        branch: branch && isTopicBranch(branch) ? branch : undefined,
        commits: clues?.commits.join(" ") || undefined,
      });
    }
  }
}

const PLACES = `SELECT place AS json, count(DISTINCT visit) AS sessions, min(started_at) AS first, max(started_at) AS last,
    coalesce(group_concat(commits, ' '), '') AS commits,
    json_group_array(DISTINCT branch) FILTER (WHERE branch IS NOT NULL) AS branches
  FROM node_places GROUP BY place`;

const FILES = `SELECT DISTINCT value FROM node_places JOIN project_clues USING (node_id), json_each(clues, '$.files')
  WHERE place = ?`;

type PlaceRow = Pick<Visited, "sessions" | "first" | "last"> & Record<"json" | "commits" | "branches", string>;

/** Each distinct place, with its key in `node_places`. */
function visitedPlaces(db: Db): Map<Visited, string> {
  const rows = db.all<PlaceRow>(PLACES).sort((a, b) => compareText(a.json, b.json));
  const places = rows.map((row): [PlaceRow, Place] => [row, JSON.parse(row.json)]);
  const checkoutOf = checkoutFinder(places.map(([, place]) => place));
  return new Map(
    places.map(([{ json, commits, branches, ...counts }, place]) => {
      let files: string[] | undefined;
      const visited: Visited = {
        place,
        checkout: checkoutOf(place),
        ...counts,
        commits: [...new Set(commits.match(/\w+/g))],
        branches: JSON.parse(branches),
        // There are many, and they are asked for only where two checkouts have something else in common.
        get files(): string[] {
          files ??= place.computer ? db.column<string>(FILES, json) : [];
          return files;
        },
      };
      return [visited, json];
    }),
  );
}

const MOVE = "UPDATE node_places SET project = ?1 WHERE place = ?2 AND project IS NOT ?1 RETURNING node_id";

/** Sorts the nodes into projects, and stores what a later lookup needs. */
export function deriveProjects(db: Db, aliases: Aliases): void {
  placeNodes(db);
  const places = visitedPlaces(db);
  const names = nameProjects(groupPlaces([...places.keys()]), aliases);
  db.exec("DELETE FROM project_places; DELETE FROM project_aliases");
  for (const [visited, json] of places) {
    const { place, checkout, sessions } = visited;
    const project = names.get(visited) ?? checkout.folder;
    const label = onMachine(checkout.folder, checkout.machine);
    storePlace(db, { ...place, project, checkout: checkout.folder, label, sessions });
    for (const id of db.column<string>(MOVE, project, json)) {
      db.run("UPDATE nodes SET project = ?1 WHERE id = ?2 AND project IS NOT ?1", project, id);
    }
  }
  for (const [name, patterns] of Object.entries(aliases)) {
    db.insert("project_aliases", { name, patterns: JSON.stringify(patterns) });
  }
}
