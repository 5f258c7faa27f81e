import { baseName } from "./terms.ts";

const READ_CHARS = 1200;

function shortLink(url: string): string {
  const thread = /\/(issues|pull|merge_requests)\/(\d{1,9})/.exec(url);
  if (thread) return `${thread[1] === "issues" ? "issue" : "PR"} #${thread[2]}`;
  return /^https?:\/\/(?:[^/@]{0,200}@)?(?:www\.)?([^/?#]{1,80})/.exec(url)?.[1] ?? "a link";
}

/** One line for a reader: without Markdown marks, emoji or attachments, and with links and long paths shortened. */
export function plain(line: string): string {
  return line
    .slice(0, READ_CHARS)
    .replace(
      /['"](?:\/|~\/|[A-Z]:\\)[^'"]{1,300}\.(?:png|jpe?g|gif|webp)['"]|\[(?:Image|Pasted text)[^\]]{0,60}\]/gi,
      "",
    )
    .replace(/!?\[([^[\]]{0,200})\]\([^()]{0,500}\)/g, "$1")
    .replace(/(?:\b(?:issue|PR|pull request):? )?(https?:\/\/[^\s)>\]]{0,500}[^\s)>\].,;:!?])/gi, (_, url) =>
      shortLink(url),
    )
    .replace(
      /^#{1,6} |\*\*|`|(?<![\w*])\*(?=\w)|(?<=\w)\*(?![\w*.])|\\$|[\u2600-\u27bf]|\ufe0f|[\ud83c-\ud83e][\udc00-\udfff]/g,
      "",
    )
    .replace(
      /(?<=^|[\s(])(?:@(?=[\w./-]{1,200}(?:\.\w|\/(?:\s|$)))|(?=[~/.\w]))([\w~.:@/\\-]{3,300})/g,
      (_, word: string) => (word.length > 30 && word.split(/[\\/]/).length > 2 ? baseName(word) : word),
    )
    .replace(/\s+/g, " ")
    .replace(/^[…\s]{1,8}/, "")
    .trim();
}
