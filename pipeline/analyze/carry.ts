import type { BrainNode } from "../model/node.ts";

/** The rules' new version of a node, keeping what a model said of the previous one. */
export function keepModelAnalysis(previous: BrainNode, next: BrainNode): BrainNode {
  const { analyzed_by } = previous.metadata;
  if (!analyzed_by) return next;
  const { title, summary, key_decisions } = previous.content;
  return {
    ...next,
    content: { ...next.content, title, summary, key_decisions },
    metadata: { ...next.metadata, analyzed_by },
  };
}
