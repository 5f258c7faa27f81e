// The causes that release 0.1.0 knew. Its addresses depend on every character here; today's are in calls/wordings.ts.
import type { ErrorType } from "../core/findings.ts";

/** A cause that different tools and agents state in different words. */
interface KnownCause {
  /** `$1` is the first group that matched, and tells this cause from its siblings. */
  says: string;
  when: RegExp;
}

function any(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "i");
}

const ALWAYS = /^/;

const NO_PYTHON_MODULE = { says: "Python module not found: `$1`", when: /No module named '?([\w.]{1,80})/ };
const PORT_IN_USE = {
  says: "A port is in use already",
  when: /EADDRINUSE|(?:address|port \d{2,5}) (?:is )?already (?:in use|allocated)|:\d{2,5}\/? is already used/i,
};

/** For each type of error, the first cause that matches. A message that matches none is grouped by its template. */
export const KNOWN_CAUSES: Partial<Record<ErrorType, readonly KnownCause[]>> = {
  edit_mismatch: [
    {
      says: "The text to replace occurs more than once",
      when: /Found \d{1,6} (?:matches|occurrences)|must be unique|ambiguous/i,
    },
    { says: "An edit changes nothing", when: /No changes (?:made|to make)|identical content|exactly the same/i },
    { says: "The text to replace is not in the file", when: ALWAYS },
  ],
  stale_read: [
    { says: "A file changed after it was read", when: /modified|changed since/i },
    { says: "A file is edited before it is read", when: /not been read|must read/i },
  ],
  path_not_found: [
    { says: "`cd` to a folder that does not exist", when: /\bcd:/ },
    { says: "A folder is used as a file", when: /EISDIR|Is a directory/i },
    { says: "Git does not know a path", when: /pathspec|not in the working tree/i },
    {
      says: "No `$1` in the working folder",
      when: /could not find `(Cargo\.toml)|(go\.mod) file not found|no (makefile) found|ENOENT.{0,300}\b(package\.json)/i,
    },
    { says: "No tests found", when: /No tests? (?:files )?found/i },
    { says: "A file or folder does not exist", when: ALWAYS },
  ],
  missing_dependency: [
    {
      says: "Command not found: `$1`",
      when: any(
        /command not found: (?:\S{0,200}\/)?([^\s:/]{1,60})/,
        /(?<![^\s:/])([^\s:/]{1,60}): (?:command not found|not found$|Befehl nicht|commande intro|orden no|команда не|未找到命令|コマンドが)/,
        /'([\w.+-]{1,60})' is not recognized as|"([\w.+-]{1,60})": executable file not found|^env: \W?([\w.+-]{1,60})\W?: No such/,
        /spawn ([\w.+-]{1,60}) ENOENT|Failed to spawn: `([\w.+-]{1,60})`/,
      ),
    },
    { says: "A local module is not found", when: /Cannot find (?:module|package) ['"](?:[./~]|[a-z]:)/i },
    NO_PYTHON_MODULE,
    { says: "Package not found: `$1`", when: /Cannot find (?:module|package) ['"]((?:@[\w.-]{1,60}\/)?[\w.:-]{1,60})/ },
    {
      says: "No such script: `$1`",
      when: /(?:Missing script:|Script not found|No rule to make target) ["'`]?([\w:.-]{1,60})|Command "([\w:.-]{1,60})" not found/i,
    },
    {
      says: "No such tool: `$1`",
      when: /^Tool (\S{1,80}) not found|(?:No such tool(?: available)?|Unknown tool|unsupported call): (\S{1,80})/,
    },
  ],
  bad_arguments: [
    { says: "A patch is malformed", when: /invalid (?:hunk|patch)|not a valid hunk|(?:corrupt|malformed) patch/i },
    { says: "An edit changes nothing", when: /are exactly the same/ },
    {
      says: "A tool call lacks the parameter `$1`",
      when: /required (?:parameter|property) [`'"](\w{1,40})|missing field `(\w{1,40})|- (\w{1,40}): missing/,
    },
    {
      says: "A quote is left open in a shell command",
      when: /unexpected EOF while looking|^unmatched|Unterminated quoted/i,
    },
    { says: "The shell expands an unquoted pattern", when: /no matches found: / },
  ],
  build_error: [
    { says: "Compiler error `$1`", when: /\b((?:TS|CS|FS|MSB|LNK)\d{3,5})\b|error\[(E\d{4})\]/ },
    {
      says: "Lint or type rule `$1`",
      when: /\b(lint\/\w{1,20}\/\w{1,60})|\((report[A-Z]\w{1,60})\)|(?:^|:\d{1,4}: )([A-Z]{1,4}\d{3,4}) |error: .{1,300} \[([a-z-]{3,40})\]$|^error\[([a-z-]{3,40})\]/,
    },
    { says: "Go: a name is undefined", when: /(?:^|\.go:[\d:]{1,12} )undefined: / },
    { says: "Go: a name or import is unused", when: /(?:declared|imported) (?:and|but) not used/ },
    { says: "Lint or type rule `$1`", when: /\.go:[\d:]{1,12} .{1,300} \(([a-z]{3,20})\)$/ },
    {
      says: "Files are not formatted",
      when: /would reformat|would be reformatted|Code style issues|Formatter would have|^Diff in /i,
    },
  ],
  test_failure: [
    NO_PYTHON_MODULE,
    PORT_IN_USE,
    { says: "Test fails: `$1`", when: /^--- FAIL: (\w{1,100})|^FAILED \S{1,300}::(\w{1,100})\S{0,200}$/ },
  ],
  network: [
    {
      says: "HTTP $1",
      when: /(?:status(?: code)?|HTTP(?:\/[\d.]{1,3}| ?error)?|returned error):? ([45]\d\d)\b|\b([45]\d\d) (?:Client Error|Server Error|Not Found|Forbidden|Unauthorized|Too Many|Bad |Service Un|Internal Server|Gateway)/i,
    },
    { says: "A rate limit is reached", when: /rate.?limit|Too Many Requests/i },
    { says: "A connection is refused", when: /ECONNREFUSED|connection.refused|^curl: \(7\)/i },
    {
      says: "A host name does not resolve",
      when: /ENOTFOUND|EAI_AGAIN|resolve host|name resolution|NAME_NOT_RESOLVED|no such host|service not known/i,
    },
    PORT_IN_USE,
  ],
  timeout: [{ says: "Timed out", when: /command timed out|^timed out after/i }],
  permission: [
    { says: "SSH refuses the key", when: /Permission denied \(publickey/ },
    { says: "Operation not permitted", when: /Operation not permitted|\bEPERM\b/ },
    { says: "Permission denied", when: /Permission denied|\bEACCES\b/i },
    {
      says: "The agent's permission rules deny a call",
      when: /Permission (?:to|for) .{1,300} denied|requested permissions|requires approval/,
    },
    { says: "The agent's tool blocks `$1`", when: /^Blocked: (\w{1,40})/ },
  ],
  too_large: [{ says: "A file is too large to read at once", when: /File content .{0,40}exceeds/ }],
  vcs: [
    { says: "A merge or rebase conflicts", when: /\bCONFLICT\b|Automatic merge failed|could not apply/ },
    { says: "A push is rejected: the remote has newer commits", when: /non-fast-forward|fetch first/ },
    { says: "Local changes are in Git's way", when: /would be overwritten by|You have unstaged changes/ },
    { says: "Nothing to commit", when: /nothing (?:added )?to commit|no changes added to commit/ },
    { says: "Not a Git repository", when: /not a git repository/i },
    { says: "A branch has no upstream", when: /has no upstream branch|no tracking information/ },
    { says: "A branch exists already", when: /branch named .{1,200} already exists/ },
    { says: "A branch is checked out in another worktree", when: /already (?:used by worktree|checked out at)/ },
  ],
};
