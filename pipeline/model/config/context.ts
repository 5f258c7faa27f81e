import { z } from "zod";

export const ContextSchema = z.strictObject({});

export const CONTEXT_TEMPLATE = ``;
