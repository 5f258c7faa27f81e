import type { Catalog } from "../../store/catalog.ts";
import { nodeFile } from "../../store/nodes.ts";
import type { Writer } from "../../store/writer.ts";
import type { Draft } from "./draft.ts";

/** Where drafts go: into the brain, or for a dry run only into memory. */
export interface Destination {
  dir: string;
  catalog: Catalog;
  store(draft: Draft): void;
  /** Puts back a log that the brain has lost. */
  restore(file: string, log: Uint8Array): void;
  /** Drafts that were stored but are not on disk, by their log's name. */
  unwritten: ReadonlyMap<string, Draft>;
}

export function intoBrain(writer: Writer): Destination {
  return {
    dir: writer.brain.dir,
    catalog: writer.catalog,
    store({ node, log }) {
      if (node.source.activity) writer.write(node.source.activity, log);
      writer.addNode(node);
    },
    restore(file, log) {
      writer.write(file, log);
      for (const entry of writer.catalog.all()) if (entry.activity === file) writer.catalog.load(entry.file);
    },
    unwritten: new Map(),
  };
}

export function intoMemory(dir: string, catalog: Catalog): Destination {
  const unwritten = new Map<string, Draft>();
  return {
    dir,
    catalog,
    store(draft) {
      const node = { ...draft.node, version: catalog.nextVersion(draft.node.id) };
      catalog.add(nodeFile(node), node, "");
      unwritten.set(node.source.activity ?? "", draft);
    },
    restore: () => {},
    unwritten,
  };
}
