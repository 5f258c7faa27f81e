import { type Fields, idOf } from "../input/json.ts";
import { timeOf } from "../transcript/clock.ts";

/**
 * Follows `parentId` in file order, so a cycle cannot hold it up. A position is the line of the last entry of the
 * conversation on a path, or 0 at a root: labels, model changes and the like are links that add no position.
 */
export class Tree {
  /** The position that the conversation has reached. */
  tip = 0;
  private readonly entries = new Map<string, { position: number; time: number | undefined }>();

  /** Ids are short enough for two entries of a long session to share one, so the time must match too. */
  has(entry: Fields): boolean {
    const known = this.entries.get(idOf(entry.id) ?? "");
    return known !== undefined && known.time === timeOf(entry.timestamp);
  }

  /** The position that an entry goes on from. One whose parent is lost, or which has no id, follows the tip. */
  from(entry: Fields): number {
    if (entry.parentId === null) return 0;
    return this.entries.get(idOf(entry.parentId) ?? "")?.position ?? this.tip;
  }

  add(entry: Fields, position: number): void {
    const id = idOf(entry.id);
    if (id) this.entries.set(id, { position, time: timeOf(entry.timestamp) });
  }
}
