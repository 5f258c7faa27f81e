import { nodeHref } from "../view/links.ts";
import { allCards, cardHref } from "./cards.ts";
import { db, once } from "./db.ts";
import { allPatterns, patternHref } from "./patterns.ts";
import { eventHref } from "./quotes.ts";

interface FormerPage {
  folder: "patterns" | "cards";
  former_id: string;
  id: string | null;
  node_id: string;
  line: number | null;
}

function hrefOf(folder: FormerPage["folder"], id: string | null): string | undefined {
  const [pattern, card] = [allPatterns().get(id ?? ""), allCards().get(id ?? "")];
  return folder === "patterns" ? pattern && patternHref(pattern) : card && cardHref(card);
}

/** Where each address of release 0.1.0 leads today. What is no longer a failure or lesson leads to its session. */
export const formerPages: () => Map<string, string> = once(() => {
  const pages = db.all<FormerPage>("SELECT * FROM former_pages ORDER BY folder, former_id");
  return new Map(
    pages.map(({ folder, former_id, id, node_id, line }) => [
      `${folder}/${former_id}/`,
      hrefOf(folder, former_id) ?? hrefOf(folder, id) ?? eventHref(node_id, null, line) ?? nodeHref(node_id),
    ]),
  );
});
