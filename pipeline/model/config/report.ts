import { z } from "zod";

/** Ten years. */
export const MOST_REPORT_DAYS = 3660;

export const ReportSchema = z.strictObject({
  /** How many days a report covers when --days is not given. */
  days: z.number().int().min(1).max(MOST_REPORT_DAYS).default(1),
  /** How many patterns are described in full. */
  patterns: z.number().int().min(1).max(20).default(3),
});

export const REPORT_TEMPLATE = `# report:
##  The days that a report covers. Raise it if sessions often reach the brain a day late.
#   days: 1
##  How many of the costliest patterns are described in full.
#   patterns: 3
`;
