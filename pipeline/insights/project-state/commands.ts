export const PURPOSES = ["test", "build", "lint", "types", "format", "install"] as const;
export type Purpose = (typeof PURPOSES)[number];

/** A command that builds, checks or sets up a project, as it would be typed again. */
export interface DevCommand {
  command: string;
  purpose: Purpose;
  /** The command without its arguments and folder: `uv run pytest`. */
  base: string;
  /** Whether the whole line's exit status is this command's too, and not that of a pipe or a later command. */
  decisive: boolean;
}

const LONGEST_LINE = 600;
const LONGEST_COMMAND = 120;

const LAUNCHER = /^(?:[A-Z_]+=\S* )*(?:(?:npx|bunx|uvx|pnpm exec|bundle exec|(?:uv|poetry|pdm) run|\S*python3? -m) )*/;
const TASK =
  /^(?:(?:npm|pnpm|yarn|bun)(?: (?:--filter|-F|-C|-w|--prefix) \S+| -r)?(?: run)?|mise run|deno(?: task)?|make|just|task|rake|composer|mix|go|cargo|dotnet|swift|zig|flutter|\S*(?:mvnw?|gradlew?)|uv|poetry|bundle) ([\w:.-]+)/;
const TASK_PURPOSES: [RegExp, Purpose][] = [
  [/^(?:type-?check|check[:-]types|types|tsc)\b/, "types"],
  [/^(?:tests?|e2e|spec|nextest|vitest|jest)\b/, "test"],
  [/^(?:build|compile|package)\b/, "build"],
  [/^(?:lint|check|vet|clippy|verify|analyze)\b/, "lint"],
  [/^(?:fmt|format)\b/, "format"],
  [/^(?:install|ci|sync|restore)$/, "install"],
];
const PROGRAMS: [RegExp, Purpose][] = [
  [
    /^(?:\S*\/)?(?:pytest|unittest|vitest|jest|mocha|rspec|phpunit|tox|ctest|playwright test|node --test)(?= |$)/,
    "test",
  ],
  [/^(?:tsc|mypy|pyright|ty check)(?= |$)/, "types"],
  [/^(?:prettier|black|ruff format|biome format)(?= |$)/, "format"],
  [/^(?:eslint|biome (?:check|ci|lint)|ruff check|flake8|rubocop|golangci-lint run|pre-commit run)(?= |$)/, "lint"],
  [/^(?:make$|cmake --build)/, "build"],
  [/^pip3? install -[re] \S+$/, "install"],
];

/** What would make a repeated command do something else, or nothing. */
const NOT_REPEATABLE = /[$`<>(){}…]|\[redacted| --?(?:help|version|h|watch)\b| [~/]| [A-Z]:[\\/]/;
const REDIRECTION = / (?:2>&1|[12&]?>{1,2} ?[^\s&|;]+)/g;
const OPERATOR_OR_QUOTE = /"(?:[^"\\]|\\.)*"|'[^']*'|(&&|\|\||[;|&\n])/g;

function recognise(command: string): Pick<DevCommand, "purpose" | "base"> | undefined {
  const launcher = LAUNCHER.exec(command)?.[0] ?? "";
  const rest = command.slice(launcher.length);
  for (const [pattern, purpose] of PROGRAMS) {
    const program = pattern.exec(rest)?.[0];
    if (program) return { purpose, base: launcher + program };
  }
  const [runner, task = ""] = TASK.exec(rest) ?? [];
  const purpose = TASK_PURPOSES.find(([pattern]) => pattern.test(task))?.[1];
  if (!runner || !purpose) return undefined;
  // With a package's name it adds a dependency, which is done once.
  if (purpose === "install" && / (?:[^-]|-g\b)/.test(rest.slice(runner.length))) return undefined;
  return { purpose, base: launcher + runner };
}

/** The simple commands of a line, each with the operator that follows it. */
function split(line: string): { text: string; next: string }[] {
  const parts = [];
  let start = 0;
  for (const { 1: operator, index } of line.matchAll(OPERATOR_OR_QUOTE)) {
    if (!operator) continue;
    parts.push({ text: line.slice(start, index).trim(), next: operator });
    start = index + operator.length;
  }
  return [...parts, { text: line.slice(start).trim(), next: "" }];
}

/** Where a `cd` leads, relative to the session's folder. Undefined for a place outside it. */
function folderAfter(target: string, from: string | undefined, home: string): string | undefined {
  const path = target.replace(/^["']|["']$/g, "").replaceAll("\\", "/");
  if (path === home) return "";
  if (path.startsWith(`${home}/`)) return path.slice(home.length + 1);
  if (from === undefined || /^[~/$-]|^[A-Za-z]:|\.\./.test(path)) return undefined;
  return [from, path].filter(Boolean).join("/");
}

/** The development commands in a shell line that ran in `sessionFolder`. */
export function devCommands(line: string, sessionFolder: string): DevCommand[] {
  if (line.length > LONGEST_LINE || line.includes("<<")) return [];
  const parts = split(line.trim().replace(REDIRECTION, ""));
  const found: DevCommand[] = [];
  let folder: string | undefined = "";
  for (const [at, { text }] of parts.entries()) {
    const target = /^(?:cd|Set-Location) (.+)/.exec(text)?.[1];
    if (target) folder = folderAfter(target, folder, sessionFolder);
    const bare = text.replace(/^(?:timeout \d+s?|time) /, "");
    const known = bare.length <= LONGEST_COMMAND && recognise(bare);
    if (!known || folder === undefined || NOT_REPEATABLE.test(bare + folder)) continue;
    const command = folder ? `cd ${/^[\w./-]+$/.test(folder) ? folder : JSON.stringify(folder)} && ${bare}` : bare;
    const decisive = parts[at - 1]?.next !== "||" && parts.slice(at, -1).every(({ next }) => next === "&&");
    found.push({ command, ...known, decisive });
  }
  return found;
}
