import { z } from "zod";
import { FORMAT } from "../format.ts";
import { AnalyzerSchema } from "./analyzer.ts";
import { ContextSchema } from "./context.ts";
import { ActivitySchema, PricesSchema, ProjectsSchema, RedactSchema, TimeZoneSchema } from "./core.ts";
import { GitSchema } from "./git.ts";
import { HooksSchema } from "./hooks.ts";
import { ReportSchema } from "./report.ts";
import { ReviewSchema } from "./review.ts";
import { SiteSchema } from "./site.ts";

/** Unknown keys are errors: a misspelt `exclude` or `publish` would otherwise leak in silence. */
export const ConfigSchema = z.strictObject({
  format: z.number().int().positive().default(FORMAT),
  timezone: TimeZoneSchema,
  sources: z.array(z.string().min(1)).optional(),
  projects: ProjectsSchema.prefault({}),
  redact: RedactSchema.prefault({}),
  activity: ActivitySchema.prefault({}),
  prices: PricesSchema.default({}),
  git: GitSchema.prefault({}),
  site: SiteSchema.prefault({}),
  analyzer: AnalyzerSchema.prefault({}),
  review: ReviewSchema.prefault({}),
  report: ReportSchema.prefault({}),
  context: ContextSchema.prefault({}),
  hooks: HooksSchema.prefault({}),
});

export type Config = z.infer<typeof ConfigSchema>;
