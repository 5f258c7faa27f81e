import { z } from "zod";

/** These go on git's command line and into refspecs, where a dash, a plus or a colon would mean something else. */
const gitName = z.string().regex(/^[^-+\s:~^?*[\\][^\s:~^?*[\\]*$/, "must be a name that git accepts, such as main");

export const GitSchema = z.strictObject({
  /** The data branch; by default the current one. */
  branch: gitName.optional(),
  remote: gitName.default("origin"),
  /** Whether the workflows may run in a public repository, where anyone can read the whole brain. */
  allow_public: z.boolean().default(false),
});

export const GIT_TEMPLATE = `# git:
##  The branch that holds the data, for when the default branch is protected. By default: the current one.
#   branch: brain-data
##  The one remote that "sync" fetches from and pushes to.
#   remote: origin
##  A public repository shows the whole brain, whatever the site shows. The workflows stop there unless this is true.
#   allow_public: true
`;
