import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Tombstone } from "../../model/record.ts";
import { findSessionFiles } from "../../sources/discover.ts";
import { readSessionFile } from "../../sources/read.ts";
import { createRedactor } from "../../sources/redact/index.ts";
import { originFile, readOrigin } from "../../sources/slim/origin.ts";
import type { Brain } from "../../store/brain.ts";
import type { Catalog } from "../../store/catalog.ts";
import type { CatalogEntry } from "../../store/catalog-entry.ts";
import { listFiles } from "../../store/files.ts";
import { nodeText, readNode } from "../../store/nodes.ts";
import { observePlace } from "../../store/observe-place.ts";
import { type Forgotten, forgottenBy, forgottenKeysOf } from "../../store/tombstones.ts";
import { COLLECTED } from "../collect/file.ts";
import { withoutKeys } from "../ingest/without-keys.ts";
import type { Edits } from "./edits.ts";
import { forgottenIn } from "./forgotten.ts";
import { sweepCards } from "./sweep-cards.ts";
import { sweepMentions } from "./sweep-mentions.ts";

export interface Sweep {
  edits: Edits;
  /** The nodes that go, and those of forks that only lose what they had copied. */
  removed: Set<string>;
  trimmed: Set<string>;
  /** Untracked session files in the inbox that hold something forgotten. They may be the only copy, and stay. */
  raw: string[];
}

function sweepNodes(dir: string, catalog: Catalog, forgotten: Forgotten, sweep: Sweep): void {
  const { edits, removed, trimmed } = sweep;
  const needed = new Set<string | undefined>();
  const gone = new Set(
    catalog
      .all()
      .filter(forgotten.isForgotten)
      .map(({ id }) => id),
  );

  function remainsOf({ id, file, activity }: CatalogEntry): "whole" | ReturnType<typeof withoutKeys> {
    if (gone.has(id)) return undefined;
    if (!activity || forgotten.forgottenKeys.size === 0 || !existsSync(join(dir, activity))) return "whole";
    const loaded = readNode(dir, file);
    if (!("value" in loaded)) return "whole";
    const draft = { node: loaded.value, log: readFileSync(join(dir, activity)) };
    const left = withoutKeys(draft, forgotten.forgottenKeys);
    return left === draft ? "whole" : left;
  }

  for (const entry of catalog.all()) {
    const left = remainsOf(entry);
    if (left === "whole") {
      needed.add(entry.activity);
      continue;
    }
    edits.set(entry.file, left ? nodeText(left.node) : null);
    if (left) edits.set(left.node.source.activity ?? "", left.log);
    if (entry.activity && existsSync(join(dir, entry.activity))) edits.set(entry.activity, null);
    if (entry === catalog.current(entry.id)) (left ? trimmed : removed).add(entry.id);
  }
  for (const log of needed) if (log && edits.get(log) === null) edits.delete(log);
}

async function sweepInbox({ dir, config }: Brain, forgotten: Forgotten, home: string, sweep: Sweep): Promise<void> {
  const options = { redactor: createRedactor(config.redact), memoryTools: [], home };
  const copies = new Map(listFiles(dir, COLLECTED).map((file) => [join(dir, file), file]));
  for (const { path } of findSessionFiles([join(dir, "sessions")]).files) {
    const origin = readOrigin(path);
    const placed = (await readSessionFile(path, { ...options, home: origin?.home ?? home })).sessions.map(
      (session) => ({
        session,
        place:
          origin?.places.find(({ thread }) => thread === session.thread) ??
          observePlace(session.cwd, session.remote, home),
      }),
    );
    if (forgottenIn(placed, forgotten) === "none") continue;
    const copy = copies.get(path);
    if (copy) sweep.edits.set(copy, null);
    else sweep.raw.push(path);
    if (copy && origin) sweep.edits.set(originFile(copy), null);
  }
}

/** What must change so that no file holds anything that these tombstones cover. It writes nothing. */
export async function planSweep(
  brain: Brain,
  catalog: Catalog,
  tombstones: readonly Tombstone[],
  home: string,
): Promise<Sweep> {
  const { dir } = brain;
  const sweep: Sweep = { edits: new Map(), removed: new Set(), trimmed: new Set(), raw: [] };
  if (tombstones.length === 0) return sweep;
  const forgotten = { isForgotten: forgottenBy(tombstones), forgottenKeys: forgottenKeysOf(tombstones) };
  sweepNodes(dir, catalog, forgotten, sweep);
  await sweepInbox(brain, forgotten, home, sweep);

  const nodes = new Set([...sweep.removed, ...tombstones.flatMap(({ nodes = [] }) => nodes)]);
  sweepCards(dir, nodes, forgotten.forgottenKeys, sweep.edits);
  // Files that are no valid node, and logs that no node refers to, are known by their names.
  for (const file of [...listFiles(dir, "nodes"), ...listFiles(dir, "activity")]) {
    const id = /([^/]+)-\w+\.jsonl?$/.exec(file)?.[1] ?? "";
    if (nodes.has(id) && !catalog.current(id)) sweep.edits.set(file, null);
  }
  sweepMentions(brain, catalog, tombstones, new Set([...nodes, ...sweep.trimmed]), sweep.edits);
  return sweep;
}
