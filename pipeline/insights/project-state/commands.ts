import { type Step, stepsOf } from "../../analyze/rules/shell/steps.ts";

export const PURPOSES = ["test", "build", "install"] as const;

/** A command that tests, builds, checks or sets up a project, as it would be typed again. */
export interface DevCommand {
  command: string;
  purpose: (typeof PURPOSES)[number];
  /** The same for all forms of one command: `pytest`, `npm run lint`. */
  name: string;
  /** How many files or filters it is limited to. A run of one test says less about a project than a run of all. */
  narrowness: number;
  /** Whether the whole line's exit status is this command's too, and not that of a pipe or a later command. */
  decisive: boolean;
}

/** Where a shell is, relative to the session's folder; undefined outside it. */
export type ShellFolder = string | undefined;

const LONGEST_LINE = 600;
const LONGEST_COMMAND = 140;

/** A word that needs no quotes and means the same tomorrow: no variable, cut, secret or path outside the project. */
const PLAIN_WORD = /^(?![~/]|[A-Z]:\/)[\w@%+=:,./-]+$/;
const WHOLE_PROJECT = /^(?:run|check|\.|\.\/\.\.\.|tests?\/?|src\/?)$/;
const CHANGES_FOLDER = /^(?:cd|Set-Location)$/;

function folderAfter(target: string, from: ShellFolder, sessionFolder: string): ShellFolder {
  const path = target.replaceAll("\\", "/").replace(/^\.\/|\/$/g, "");
  if (path === sessionFolder) return "";
  if (path.startsWith(`${sessionFolder}/`)) return path.slice(sessionFolder.length + 1);
  if (from === undefined || /^$|^[~/$-]|^[A-Za-z]:|\.\./.test(path)) return undefined;
  // The agent's shell may have been put back since the last `cd` to the same place.
  return from === path ? path : [from, path].filter(Boolean).join("/");
}

function isDev({ role, operands, flags, words }: Step): boolean {
  if (words[0] === "sudo" || flags.some((flag) => /^--(?:watch|global)$|^-g$/.test(flag))) return false;
  // With a package's name it adds a dependency, which is done once.
  if (role === "install") return operands.length === 0 || flags.some((flag) => /^-[re]$/.test(flag));
  return role === "test" || role === "build";
}

/** The development commands in a shell line that starts in `start`, and where the line leaves the shell. */
export function devCommands(
  line: string,
  sessionFolder: string,
  start: ShellFolder,
): { commands: DevCommand[]; end: ShellFolder } {
  const steps = stepsOf(line);
  const judged = line.length <= LONGEST_LINE && !/(?<!&)&\s{0,9}$/.test(line);
  const commands: DevCommand[] = [];
  const preparation: string[][] = [];
  let folder = start;
  for (const [at, step] of steps.entries()) {
    const { program, env, launch, args, operands, name, role, after, words } = step;
    if (CHANGES_FOLDER.test(program)) folder = folderAfter(operands[0] ?? "", folder, sessionFolder);
    else if (/^(?:source|\.|export|nvm)$/.test(program)) preparation.push(words);
    const purpose = PURPOSES.find((known) => known === role);
    if (!judged || !purpose || !isDev(step) || folder === undefined) continue;
    const parts = [...(folder ? [["cd", folder]] : []), ...preparation, [...env, ...launch.split(" "), ...args]];
    const command = parts.map((part) => part.join(" ")).join(" && ");
    if (command.length > LONGEST_COMMAND || !parts.flat().every((word) => PLAIN_WORD.test(word))) continue;
    const narrowness = operands.filter((word) => !WHOLE_PROJECT.test(word)).length;
    const decisive = after !== "||" && steps.slice(at + 1).every((later) => later.after === "&&");
    commands.push({ command, purpose, name, narrowness, decisive });
  }
  return { commands, end: line.startsWith("(") ? start : folder };
}
