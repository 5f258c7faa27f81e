import { applyEdits, type FormattingOptions, type JSONPath, modify } from "jsonc-parser";

function formattingOf(text: string): FormattingOptions {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  return {
    insertSpaces: indent[0] === " ",
    tabSize: indent[0] === " " ? indent.length : 1,
    eol: text.includes("\r\n") ? "\r\n" : "\n",
  };
}

/** Sets a value, or with undefined removes it, and leaves the rest of the text as it is. The index -1 appends. */
export function editJson(text: string, path: JSONPath, value: unknown): string {
  const mark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const json = text.slice(mark.length);
  return mark + applyEdits(json, modify(json, path, value, { formattingOptions: formattingOf(json) }));
}
