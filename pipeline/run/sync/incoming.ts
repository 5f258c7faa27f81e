import { ConfigSchema } from "../../model/config/schema.ts";
import { BrainError, describeProblem } from "../../model/errors.ts";
import { assertKnownFormat } from "../../model/format.ts";
import { parseYaml } from "../../model/yaml.ts";
import { parseUnmeasured } from "../../sources/input/json.ts";
import type { Repository } from "../../store/repository.ts";
import { differences, readText, readTexts, type Tree } from "../../store/trees.ts";

/** Stops at files from a newer release. Once checked out they would stop every command on this machine. */
export async function assertKnownFormats(
  repository: Repository,
  ours: Tree,
  theirs: Tree,
  from: string,
): Promise<void> {
  const stored = differences(ours, theirs).filter(
    (path) =>
      path.startsWith(repository.prefix) &&
      /^(?:nodes|records|projects)\/.*\.json$/.test(path.slice(repository.prefix.length)),
  );
  for await (const [path, text] of readTexts(repository, theirs, stored)) {
    assertKnownFormat(parseUnmeasured(text), `${path} on ${from}`);
  }
}

/** Stops at a config that this release cannot use, for the same reason. */
export async function assertUsableConfig(repository: Repository, ours: Tree, next: Tree, from: string): Promise<void> {
  const path = `${repository.prefix}config.yaml`;
  if (ours.get(path) === next.get(path)) return;
  const name = `${path} with the changes from ${from}`;
  const text = (await readText(repository, next, path)) ?? "";
  const parsed = parseYaml(text, name, ConfigSchema, (value) => assertKnownFormat(value, name));
  if ("value" in parsed) return;
  throw new BrainError(
    parsed.problems.map(describeProblem).join("\n"),
    "If a newer release wrote that, upgrade pi-brain; otherwise correct the file here or on the remote. Nothing was changed.",
  );
}
