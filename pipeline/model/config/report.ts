import { z } from "zod";

export const ReportSchema = z.strictObject({});

export const REPORT_TEMPLATE = ``;
