import { type Document, parseDocument } from "yaml";

const PARTS = /^(\uFEFF?---\r?\n)([\s\S]*?\n)(---[ \t]*(?:\r?\n|$))([\s\S]*)$/;

/**
 * Edits a card's front matter as YAML, which keeps a person's comments, and its body as text. `editData` says whether
 * it changed anything. Undefined when the text has no valid front matter.
 */
export function editFrontMatter(
  text: string,
  editData: (document: Document) => boolean,
  editBody: (body: string) => string = (body) => body,
): string | undefined {
  const [, open, yaml, close, body = ""] = PARTS.exec(text) ?? [];
  const document = yaml === undefined ? undefined : parseDocument(yaml);
  if (!document || document.errors.length > 0) return undefined;
  return `${open}${editData(document) ? document.toString({ lineWidth: 0 }) : yaml}${close}${editBody(body)}`;
}
