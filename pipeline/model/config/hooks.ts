import { z } from "zod";

export const HooksSchema = z.strictObject({});

export const HOOKS_TEMPLATE = ``;
