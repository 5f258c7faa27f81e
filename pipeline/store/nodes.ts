import { type BrainNode, NodeSchema } from "../model/node.ts";
import { jsonText, type Loaded, readJson } from "./files.ts";

/** `YYYY/MM`, in UTC, so that every machine files a node in the same place. */
export function monthFolder(timestamp: string): string {
  return new Date(timestamp).toISOString().slice(0, 7).replace("-", "/");
}

export function nodeFile({ id, version, metadata }: BrainNode): string {
  return `nodes/${monthFolder(metadata.timestamp)}/${id}-v${version}.json`;
}

/** Passing the node through its schema checks it and puts its keys in order. */
export function nodeText(node: BrainNode): string {
  return jsonText(NodeSchema.parse(node));
}

export function readNode(dir: string, file: string): Loaded<BrainNode> {
  return readJson(dir, file, NodeSchema);
}
