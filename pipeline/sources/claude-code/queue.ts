import { type Fields, textOf } from "../input/json.ts";
import { contentText } from "../transcript/wrappers.ts";

const MOST_QUEUED = 50;

export interface Queued {
  text: string;
  line: number;
  timestamp: string;
}

/** From 2.1.100 on, a message that is handed to a working agent is also written as an attachment. */
function writesAttachments(version: string | undefined): boolean {
  const [major = 0, minor = 0, patch = 0] = (version ?? "").split(".", 3).map((part) => Number.parseInt(part, 10));
  return major * 1e6 + minor * 1e3 + patch >= 2_001_100;
}

/** Messages typed while the agent works. In early 2.1 releases the queue's log is their only trace. */
export class Queue {
  private waiting: Queued[] = [];
  private given: string[] = [];

  /** Returns the message that this operation hands to the agent, if no other line is going to show it. */
  apply(record: Fields, place: Omit<Queued, "text">, version: string | undefined): Queued | undefined {
    const text = contentText(record.content);
    const operation = textOf(record.operation);
    if (operation === "enqueue") this.waiting = [...this.waiting.slice(-MOST_QUEUED), { text, ...place }];
    if (operation === "popAll") this.waiting = [];
    if (operation !== "dequeue" && operation !== "remove") return undefined;
    const index = text ? this.waiting.findIndex((queued) => queued.text === text) : 0;
    const [queued] = index === -1 ? [] : this.waiting.splice(index, 1);
    if (!queued || operation === "dequeue" || writesAttachments(version)) return undefined;
    this.given = [...this.given.slice(-MOST_QUEUED), queued.text];
    return queued;
  }

  /** Takes note that a line shows this message. Returns whether `apply` has given it out already. */
  shown(text: string): boolean {
    const index = this.given.indexOf(text);
    if (index !== -1) this.given.splice(index, 1);
    else this.waiting = this.waiting.filter((queued) => queued.text !== text);
    return index !== -1;
  }
}
