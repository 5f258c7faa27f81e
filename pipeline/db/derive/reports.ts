import { readFileSync } from "node:fs";
import { join } from "node:path";
import { dateOfReport, REPORTS_FOLDER } from "../../insights/report/file.ts";
import { messageOf } from "../../model/errors.ts";
import { oneLine } from "../../model/words.ts";
import { fromSource } from "../../render/markdown.ts";
import { listFiles } from "../../store/files.ts";
import type { Derivation } from "./step.ts";

const HEADLINE_CHARS = 400;

/** The first line that is not a heading, as plain text. */
function headlineOf(markdown: string): string {
  const line = markdown.split("\n").find((one) => one.trim() !== "" && !one.startsWith("#"));
  return fromSource(oneLine(line ?? "", HEADLINE_CHARS));
}

export function deriveReports({ db, brain, problems }: Derivation): void {
  const rows = db.all<{ date: string; markdown: string }>("SELECT date, markdown FROM reports");
  const outdated = new Map(rows.map(({ date, markdown }) => [date, markdown]));
  for (const file of listFiles(brain.dir, REPORTS_FOLDER, ".md")) {
    const date = dateOfReport(file);
    if (!date) continue;
    let markdown: string;
    try {
      markdown = readFileSync(join(brain.dir, file), "utf8");
    } catch (error) {
      problems.push({ file, reason: `${messageOf(error)}; "pi-brain report --until ${date}" writes it again` });
      continue;
    }
    if (outdated.get(date) !== markdown)
      db.run("REPLACE INTO reports VALUES (?, ?, ?)", date, headlineOf(markdown), markdown);
    outdated.delete(date);
  }
  for (const date of outdated.keys()) db.run("DELETE FROM reports WHERE date = ?", date);
}
