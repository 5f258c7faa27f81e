import { copyFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { findSessionFiles } from "../../pipeline/sources/discover.ts";

export interface GrowingSessions {
  folder: string;
  bytes: number;
  /** Gives the sessions that were cut short their last fifth. */
  grow(): void;
}

/** A view of the sessions in which one in a hundred is not finished yet. The originals are only read. */
export function growingSessions(sessions: string, folder: string): GrowingSessions {
  rmSync(folder, { recursive: true, force: true });
  const { files } = findSessionFiles([sessions]);
  const unfinished: [string, string][] = [];
  for (const [index, { path }] of files.entries()) {
    const view = join(folder, relative(sessions, path));
    mkdirSync(dirname(view), { recursive: true });
    if (index % 100 > 0) {
      symlinkSync(path, view);
      continue;
    }
    const bytes = readFileSync(path);
    writeFileSync(view, bytes.subarray(0, bytes.lastIndexOf(10, Math.floor(bytes.length * 0.8)) + 1));
    unfinished.push([path, view]);
  }
  return {
    folder,
    bytes: files.reduce((sum, { size }) => sum + size, 0),
    grow() {
      for (const [path, view] of unfinished) copyFileSync(path, view);
    },
  };
}
