import { z } from "zod";

export const ReviewSchema = z.strictObject({
  /** The most proposals that wait on the branch at one time. */
  limit: z.number().int().min(1).max(50).default(10),
  /** How many sessions must support a lesson that no person stated. */
  sessions: z.number().int().min(2).default(2),
});

export const REVIEW_TEMPLATE = `# review:
##  The most proposals in one pull request.
#   limit: 10
##  How many sessions must support a lesson that no person stated.
#   sessions: 2
`;
