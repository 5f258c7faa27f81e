import { isDay } from "../../model/time.ts";

export const REPORTS_FOLDER = "reports";

export function reportFile(date: string): string {
  return `${REPORTS_FOLDER}/${date}.md`;
}

/** Undefined for any other file in the folder, such as a README. */
export function dateOfReport(file: string): string | undefined {
  const date = file.slice(REPORTS_FOLDER.length + 1, -".md".length);
  return isDay(date) ? date : undefined;
}
