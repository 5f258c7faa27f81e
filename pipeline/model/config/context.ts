import { z } from "zod";

export const ContextSchema = z.strictObject({
  /** Claude Code shows its model only a preview of a hook's output above 10,000 characters. */
  max_chars: z.number().int().min(500).max(10_000).default(4000),
  /** Whether brain.md holds unreviewed notes below the accepted cards. */
  notes: z.boolean().default(true),
  /** Whether the analyzer's model may edit the working state. */
  refine: z.boolean().default(false),
  /** Project folders whose `.claude/voyager/` is kept up to date. */
  mirror: z.array(z.string().regex(/^(?:~[/\\]|[/\\]|[A-Za-z]:)/, "must be a full path or start with ~/")).default([]),
});

export const CONTEXT_TEMPLATE = `# context:
##  The size of what an agent is given at the start of a session. Whole items are dropped to fit.
#   max_chars: 4000
##  With false, an agent is given accepted lessons only, and no notes on where work stood.
#   notes: true
##  Let the analyzer's model make small edits to each project's working state, at one call for each changed project.
#   refine: false
##  Projects whose .claude/voyager/ is kept up to date. A brain.json that is already there is imported.
#   mirror: [~/work/shop]
`;
