import type { Catalog } from "../../store/catalog.ts";
import type { CatalogEntry } from "../../store/catalog-entry.ts";
import { stampOf } from "../../store/files.ts";

/** A live node, with a stamp that changes whenever its claim or any file it is loaded from does. */
export interface Wanted {
  entry: CatalogEntry;
  stamp: string;
}

export function wantedNodes(dir: string, catalog: Catalog): Wanted[] {
  return catalog.live().map((entry) => {
    const stamps = catalog.versions(entry.id).map(({ stamp }) => stamp);
    return { entry, stamp: [entry.claim, ...stamps, entry.activity && stampOf(`${dir}/${entry.activity}`)].join(" ") };
  });
}
