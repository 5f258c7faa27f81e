import { z } from "zod";

export const ReviewSchema = z.strictObject({});

export const REVIEW_TEMPLATE = ``;
