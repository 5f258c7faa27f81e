import { z } from "zod";

/** From the most to the least that a site shows. */
export const PUBLISH_LEVELS = ["everything", "summaries", "metrics"] as const;
export type PublishLevel = (typeof PUBLISH_LEVELS)[number];

export const SiteSchema = z.strictObject({
  title: z.string().min(1).default("pi-brain"),
  /** Where the site is published, for links from pull requests, reports and the feed. */
  url: z.url({ protocol: /^https?$/ }).optional(),
  /** Left unset, a build shows everything and the workflows do not deploy it. */
  publish: z.enum(PUBLISH_LEVELS).optional(),
  /** GitHub Pages takes 1 GB, and its archive adds to the size of each file. */
  max_megabytes: z.number().positive().default(900),
});

export const SITE_TEMPLATE = `# site:
#   title: Our agents
##  Where the site is published. Its path is the default for "build --base".
#   url: https://example.github.io/brain/
##  A Pages site is public even when its repository is private, so the workflows deploy only once this is set.
##  everything; summaries (no activity log, prompts, quotes or paths); or metrics (no free text).
#   publish: summaries
##  Above this size, the oldest activity logs are left out.
#   max_megabytes: 900
`;
