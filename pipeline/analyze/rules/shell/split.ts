/** One simple command of a shell line, with quotes taken off its words. */
export interface SimpleCommand {
  words: string[];
  /** The operator before it: `&&`, `||`, `|`, `;`, or nothing for the first. */
  after: string;
  /** Its errors go to /dev/null. */
  silenced: boolean;
  /** The files that its output is redirected to. */
  writes: string[];
}

const READ_CHARS = 4000;

/** In order: a comment, a here-document's opening, a redirection, an operator, a word. Unclosed quotes end with the text. */
const TOKEN =
  /(#.*)|<<-?[ \t]*['"\\]?(\w{1,40})['"]?|([\d&]?>>?&?|<{1,3})|(&&|\|\||\|&?|[;&\n()])|\\\n|((?:[^\s'"\\;&|<>()$]+|'[^']*'?|"(?:[^"\\]|\\[\s\S]?)*"?|\$\((?:[^()]|\([^()]*\)?)*\)?|\$|\\.)+)/g;

function unquoted(word: string): string {
  return /['"]/.test(word) ? word.replace(/'([^']*)'?|"((?:[^"\\]|\\[\s\S]?)*)"?/g, "$1$2") : word;
}

function endOfHereDocument(text: string, from: number, delimiter: string): number {
  const closing = new RegExp(`^[ \\t]{0,40}${delimiter}\\r?$`, "m").exec(text.slice(from));
  return closing ? from + closing.index + closing[0].length : text.length;
}

/**
 * Splits a shell line into its simple commands. Stored commands are cut in the middle and may be PowerShell, which a
 * real parser rejects; this never fails, and its one promise is that quoted text and here-documents are not commands.
 */
export function splitCommands(line: string): SimpleCommand[] {
  const text = line.slice(0, READ_CHARS);
  const commands: SimpleCommand[] = [];
  let current: SimpleCommand = { words: [], after: "", silenced: false, writes: [] };
  let redirection: string | undefined;
  let hereDocument: string | undefined;
  TOKEN.lastIndex = 0;
  for (let token = TOKEN.exec(text); token; token = TOKEN.exec(text)) {
    const [, , delimiter, redirect, operator, word] = token;
    if (delimiter) hereDocument = delimiter;
    else if (redirect) redirection = redirect;
    else if (word && redirection) {
      const discarded = /^(?:\/dev\/null|\$null|nul)$/i.test(word);
      if (discarded && /^[2&]/.test(redirection)) current.silenced = true;
      if (!discarded && /^1?>>?$/.test(redirection)) current.writes.push(unquoted(word));
      redirection = undefined;
    } else if (word) current.words.push(unquoted(word));
    else if (operator) {
      if (operator === "\n" && hereDocument) {
        TOKEN.lastIndex = endOfHereDocument(text, TOKEN.lastIndex, hereDocument);
        hereDocument = undefined;
      }
      const after = /^(?:&&|\|\|?)/.exec(operator)?.[0] ?? ";";
      if (current.words.length > 0) {
        commands.push(current);
        current = { words: [], after, silenced: false, writes: [] };
      } else if (after !== ";") current.after = after;
    }
  }
  return current.words.length > 0 ? [...commands, current] : commands;
}
