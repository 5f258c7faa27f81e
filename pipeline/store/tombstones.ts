import { ancestors, type Place } from "../model/project.ts";
import { placeHash, type Tombstone } from "../model/record.ts";

export type Forgettable = Place & { id: string; session?: string | undefined };

/** What the brain was told to forget. */
export interface Forgotten {
  isForgotten(node: Forgettable): boolean;
  forgottenKeys: ReadonlySet<string>;
}

export function forgottenKeysOf(tombstones: readonly Tombstone[]): Set<string> {
  return new Set(tombstones.flatMap((tombstone) => tombstone.keys ?? []));
}

/** A test for whether any tombstone covers a node: by its id, its session, its remote or a folder above it. */
export function forgottenBy(tombstones: readonly Tombstone[]): (node: Forgettable) => boolean {
  const nodes = new Set(tombstones.flatMap((tombstone) => tombstone.nodes ?? []));
  const sessions = new Set(tombstones.flatMap((tombstone) => tombstone.sessions ?? []));
  const places = new Set(tombstones.flatMap((tombstone) => tombstone.places ?? []));
  return ({ id, session, folder, root, remote }) =>
    nodes.has(id) ||
    (session !== undefined && sessions.has(session)) ||
    (places.size > 0 &&
      [remote, root, ...ancestors(folder ?? "")].some((place) => place && places.has(placeHash(place))));
}
