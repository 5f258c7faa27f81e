import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A new empty folder. It lies in the test file's scratch home, and goes with it. */
export function scratch(): string {
  return realpathSync(mkdtempSync(join(process.env.HOME as string, "t-")));
}

/** Writes a file, making its folder, and returns its path. */
export function put(path: string, content: string | Uint8Array): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}
