import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Db } from "../../db/connection.ts";
import { searchFiles } from "../../db/publish/search/index.ts";

export function writeSearchIndex(db: Db, site: string): void {
  const edition = JSON.parse(db.column<string>("SELECT json FROM edition")[0] ?? "{}");
  for (const [path, json] of searchFiles(db, edition)) {
    mkdirSync(dirname(join(site, path)), { recursive: true });
    writeFileSync(join(site, path), json);
  }
}
