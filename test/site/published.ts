import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { PublishLevel } from "../../pipeline/core/config/schema.ts";
import { type Db, databaseFile } from "../../pipeline/db/connection.ts";
import { publishDatabase } from "../../pipeline/publish/database/index.ts";
import { nodeStamps } from "../../pipeline/publish/database/stamps.ts";
import { SiteFiles } from "../../pipeline/publish/formats/files.ts";
import { writeSearchIndex } from "../../pipeline/publish/search/index.ts";
import type { TestBrain } from "../support/brain.ts";
import { scratch } from "../support/scratch.ts";
import { claudeSession, codexSession, piSession } from "../support/sessions/index.ts";

export const HOSTILE = `<img src=x onerror=alert(1)> </textarea><script>alert(2)</script> zebra`;

/** Four linked nodes in one session, and four sessions of one node. */
export function sessions() {
  const shop = piSession({ name: "shop", cwd: "/home/dev/shop", model: "claude-sonnet-4-5" });
  for (const task of ["Add reconciliation to the checkout", "Rename the basket", "Sort the invoices", "Cache prices"]) {
    shop.prompt(task).shell("npm test").reply("Done.").pause(30);
  }
  const hostileFolder = `/home/dev/<b onclick="alert(3)">'x`;
  return [
    shop,
    claudeSession({ name: "admin", cwd: "/home/dev/shop-admin", start: "2026-03-03T09:00:00Z" })
      .prompt("Migrate the checkout tables")
      .reply("Done.")
      .prompt("The nightly jobs keep running twice in the café of Zürich")
      .reply("Done."),
    codexSession({ name: "cjk", cwd: "/home/dev/docs", start: "2026-03-04T09:00:00Z", model: "gpt-5" })
      .prompt("修复数据库连接超时 ログインできない 로그인 오류")
      .reply("Done."),
    piSession({ name: "hostile", cwd: hostileFolder, start: "2026-03-05T09:00:00Z" }).prompt(HOSTILE).reply("Done."),
    piSession({ name: "keys", cwd: "/home/dev/docs", start: "2026-03-06T09:00:00Z" })
      .prompt("Explain constructor and __proto__")
      .reply("Done."),
  ];
}

/** The path of a published copy of the brain's database. */
export function publish(brain: TestBrain, level: PublishLevel = "everything"): string {
  const file = join(scratch(), "published.db");
  const site = { title: "Test", base: "/", timezone: "UTC", builtAt: brain.now.toISOString() };
  const publishing = { level, narrowed: false, byAgent: false, ...site };
  publishDatabase(databaseFile(brain.dir), file, {
    publishing,
    projects: [],
    agents: [],
    aliases: [],
    home: brain.home,
  });
  return file;
}

/** The files of a published database's search index, by their paths. */
export function searchFiles(db: Db): Map<string, string> {
  const folder = scratch();
  const site = new SiteFiles({ folder, out: folder, earlier: new Map(), version: "" });
  writeSearchIndex(db, nodeStamps(db), site, { timezone: "UTC", maxBytes: Infinity });
  return new Map([...site.files.keys()].map((file) => [file, readFileSync(join(folder, file), "utf8")]));
}
