import type { BrainNode } from "../model/node.ts";
import { normalizeFolder } from "../model/places.ts";
import { ownName, type Place } from "../model/project.ts";
import type { Snapshot } from "../model/session.ts";

/** What must be known of a node file, without opening it, to choose versions, owners and projects. */
export interface CatalogEntry extends Place {
  file: string;
  stamp: string;
  id: string;
  version: number;
  agent: string;
  session?: string | undefined;
  thread?: string | undefined;
  activity?: string | undefined;
  snapshot?: Snapshot | undefined;
  readerVersion: number;
  supersedes: string[];
  startedAt: string;
  endedAt: string;
  boundary?: BrainNode["source"]["boundary"];
  /** Sorts originals before forks, and then by when the session began. */
  origin: string;
}

/** A project that is not the one its source implies was written by a person, and stands. */
export function placeOf({ source, classification }: BrainNode): Place {
  const { folder, root, remote, git_branch } = source;
  if (classification.project !== ownName(source)) return { folder: normalizeFolder(classification.project) };
  // Claude Code writes HEAD as the branch outside a repository too.
  return { folder, root, remote, inRepository: git_branch !== undefined && git_branch !== "HEAD" };
}

function originOf({ source, metadata }: BrainNode): string {
  const lineage = { copied: 2, forked: 1, original: 0 }[source.lineage ?? "original"];
  return `${lineage} ${source.session_started_at ?? metadata.timestamp}`;
}

export function catalogEntry(file: string, stamp: string, node: BrainNode): CatalogEntry {
  const { agent, session_id, thread, activity, snapshot, reader_version, boundary } = node.source;
  return {
    file,
    stamp,
    id: node.id,
    version: node.version,
    agent,
    session: session_id,
    thread,
    activity,
    snapshot,
    readerVersion: reader_version ?? 0,
    supersedes: node.supersedes,
    startedAt: new Date(node.metadata.timestamp).toISOString(),
    endedAt: new Date(node.metadata.ended_at ?? node.metadata.timestamp).toISOString(),
    boundary,
    origin: originOf(node),
    ...placeOf(node),
  };
}
