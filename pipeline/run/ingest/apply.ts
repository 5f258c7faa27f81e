import { existsSync } from "node:fs";
import { join } from "node:path";
import { keepModelAnalysis } from "../../analysis/model/combine.ts";
import type { BrainNode } from "../../core/node.ts";
import { ownName, withEarlier } from "../../projects/resolve.ts";
import type { CatalogEntry } from "../../store/catalog-entry.ts";
import { decodeLog, MAX_LOG_BYTES, readLog, readNode } from "../../store/nodes.ts";
import type { Destination } from "./destination.ts";
import { type Draft, withoutKeys } from "./draft.ts";
import { draftLog, reconcile } from "./reconcile.ts";

export interface Applied {
  written: { node: BrainNode; isNew: boolean }[];
  /** The logs that now hold the thread's events. */
  logs: string[];
  /** Drafts that were too large to store. */
  refused: BrainNode[];
  /** Whether a tombstone kept any of it out. */
  forgotten: boolean;
}

/** What was seen of the project earlier is kept when the folder has since gone, as is a person's own choice. */
function keepProject(previous: BrainNode, next: BrainNode): BrainNode {
  const source = { ...next.source, ...withEarlier(next.source, previous.source) };
  const chosen = previous.classification.project !== ownName(previous.source);
  const project = chosen ? previous.classification.project : ownName(source);
  return { ...next, source, classification: { ...next.classification, project } };
}

function succeed(dir: string, previous: CatalogEntry | undefined, draft: Draft): BrainNode {
  const loaded = previous && readNode(dir, previous.file);
  if (!loaded || "problem" in loaded) return draft.node;
  return keepModelAnalysis(loaded.value, keepProject(loaded.value, draft.node), () => draftLog(draft));
}

/** Stores what is new in one thread's drafts. */
export function applyThread(destination: Destination, all: readonly Draft[]): Applied {
  const { dir, catalog, unwritten } = destination;
  const wanted = all
    .filter(({ node: { id, source } }) => !catalog.isForgotten({ ...source, id, session: source.session_id }))
    .flatMap((draft) => withoutKeys(draft, catalog.forgottenKeys) ?? []);
  const drafts = wanted.filter(({ log }) => log.length <= MAX_LOG_BYTES);
  const { agent = "", thread } = drafts[0]?.node.source ?? {};
  const { writes, kept } = reconcile(drafts, {
    entries: catalog.thread(agent, thread),
    logOf({ activity = "" }) {
      const draft = unwritten.get(activity);
      const loaded = draft ? decodeLog(activity, draft.log) : readLog(dir, activity);
      return "value" in loaded ? loaded.value : undefined;
    },
  });

  const keptLogs = new Set(kept.flatMap(({ activity }) => activity ?? []));
  for (const { node, log } of drafts) {
    const { activity = "" } = node.source;
    if (keptLogs.has(activity) && !existsSync(join(dir, activity))) destination.restore(activity, log);
  }
  const written = writes.map(({ draft, previous }) => {
    const node = succeed(dir, previous, draft);
    destination.store({ node, log: draft.log });
    return { node, isNew: !previous };
  });
  return {
    written,
    logs: [...keptLogs, ...written.flatMap(({ node }) => node.source.activity ?? [])],
    refused: wanted.filter(({ log }) => log.length > MAX_LOG_BYTES).map(({ node }) => node),
    forgotten: wanted.length < all.length || wanted.some((draft, index) => draft !== all[index]),
  };
}
