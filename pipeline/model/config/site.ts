import { z } from "zod";

export const SiteSchema = z.strictObject({
  title: z.string().min(1).default("pi-brain"),
  /** Where the site is published, for links from pull requests, reports and the feed. */
  url: z.url({ protocol: /^https?$/ }).optional(),
  /** Left unset, a build shows everything and the workflows do not deploy it. */
  publish: z.enum(["everything", "summaries", "metrics"]).optional(),
});

export const SITE_TEMPLATE = ``;
