// The baseline: one thread that does nothing but cut every session file into lines and parse them.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

const folder = process.argv[2] ?? ".";
for (const file of globSync("**/*.jsonl", { cwd: folder })) {
  const bytes = readFileSync(join(folder, file));
  let start = 0;
  while (start < bytes.length) {
    const end = bytes.indexOf(10, start) + 1 || bytes.length;
    try {
      JSON.parse(bytes.toString("utf8", start, end));
    } catch {
      // A bad line has cost its time all the same.
    }
    start = end;
  }
}
