import { z } from "zod";

export const HooksSchema = z.strictObject({
  /** Whether the work that a hook leaves behind also fetches and pushes. */
  sync: z.boolean().default(false),
});

export const HOOKS_TEMPLATE = `# hooks:
##  Sync in the background when a session starts or ends. This pushes the session's nodes to the remote.
#   sync: true
`;
