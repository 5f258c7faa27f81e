import { compareText } from "../../model/words.ts";

const GUESSES = 8;

const BY_FILE: [RegExp, string][] = [
  [/\.[cm]?tsx?$/, "TypeScript"],
  [/\.[cm]?jsx?$/, "JavaScript"],
  [/\.py$|pyproject\.toml$/, "Python"],
  [/\.go$|go\.mod$/, "Go"],
  [/\.rs$|Cargo\.toml$/, "Rust"],
  [/\.rb$|Gemfile$/, "Ruby"],
  [/\.java$/, "Java"],
  [/\.kts?$/, "Kotlin"],
  [/\.swift$/, "Swift"],
  [/\.cs$/, "C#"],
  [/\.(?:cc|cpp|hpp)$/, "C++"],
  [/\.c$/, "C"],
  [/\.php$/, "PHP"],
  [/\.exs?$/, "Elixir"],
  [/\.dart$/, "Dart"],
  [/\.vue$/, "Vue"],
  [/\.svelte$/, "Svelte"],
  [/\.astro$/, "Astro"],
  [/\.sql$/, "SQL"],
  [/\.tf$/, "Terraform"],
  [/Dockerfile$|compose\.ya?ml$/, "Docker"],
];

const TOOL =
  /\b(?:npm|pnpm|yarn|bun|deno|uv|poetry|pytest|ruff|mypy|pyright|vitest|jest|playwright|eslint|biome|cargo|make|just|mise|gradle|mvn|dotnet|rspec)\b/g;

/** The languages of the files that were changed, most common first, and the tools of the commands that worked. */
export function guessStack(files: readonly string[], commands: readonly string[]): string[] {
  const languages = files.flatMap((file) => BY_FILE.find(([pattern]) => pattern.test(file))?.[1] ?? []);
  const ranked = [...Map.groupBy(languages, (name) => name)]
    .sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || compareText(a, b))
    .map(([name]) => name);
  return [...new Set([...ranked, ...commands.flatMap((command) => command.match(TOOL) ?? [])])].slice(0, GUESSES);
}
