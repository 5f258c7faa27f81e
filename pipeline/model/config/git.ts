import { z } from "zod";

export const GitSchema = z.strictObject({
  /** The data branch; by default the current one. */
  branch: z.string().min(1).optional(),
  remote: z.string().min(1).default("origin"),
});

export const GIT_TEMPLATE = ``;
