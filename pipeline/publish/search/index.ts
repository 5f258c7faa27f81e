import { stableId } from "../../core/ids.ts";
import type { Db } from "../../db/connection.ts";
import type { NodeStamps, SiteFiles } from "../formats/files.ts";
import { SEARCH_HEAD, type SearchHead } from "../formats/search.ts";
import { readDocuments } from "./document.ts";
import { keepSegment, writeSegment } from "./segment.ts";

/** The texts repeat much of the logs, and may take this share of a site's size limit. */
const SHARE_OF_TEXTS = 0.25;

/** So many of the newest nodes are always in the smallest segment, since sessions still grow and arrive out of order. */
const RECENT = 256;

/**
 * Counted from the oldest node, the other segments end at the last multiple of each, and so seldom change. Every search
 * reads from all segments, so there are few.
 */
const STEPS = [256, 4096];

/** Both the nodes and their segments come newest first. */
function segmentsOf(nodes: readonly string[]): string[][] {
  const older = Math.max(0, nodes.length - RECENT);
  const starts = [0, ...STEPS.map((step) => RECENT + (older % step))];
  return starts.map((start, at) => nodes.slice(start, starts[at + 1])).filter((segment) => segment.length > 0);
}

/** Writes the search index of a published database. A segment is kept while its nodes stay the same. */
export function writeSearchIndex(
  db: Db,
  stamps: NodeStamps,
  site: SiteFiles,
  { timezone, maxBytes }: { timezone: string; maxBytes: number },
): void {
  let room = maxBytes * SHARE_OF_TEXTS;
  const segments = segmentsOf(db.column("SELECT id FROM nodes ORDER BY timestamp DESC, id")).map((nodes) => {
    const name = stableId(site.place.version, timezone, nodes.map((id) => stamps.get(id)).join());
    room -= keepSegment(site, name, room) ?? writeSegment(site, name, readDocuments(db, nodes, timezone), room);
    return name;
  });
  site.write(SEARCH_HEAD, JSON.stringify({ segments } satisfies SearchHead));
}
