import { z } from "zod";

export const AnalyzerSchema = z.strictObject({});

export const ANALYZER_TEMPLATE = ``;
