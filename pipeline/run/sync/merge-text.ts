import { readFileSync } from "node:fs";
import { askGit } from "../../store/git.ts";
import type { Repository } from "../../store/repository.ts";
import { SCAFFOLD } from "../../store/scaffold.ts";
import { asFiles, readText, type Tree } from "../../store/trees.ts";

export interface Sides {
  base: Tree;
  ours: Tree;
  theirs: Tree;
}

/** Which side wins where both changed the same lines of a person's file. */
export type Preference = "local" | "remote";

/** Merges one file line by line. Undefined when both sides changed the same lines, or it is not text. */
export async function mergeText(
  repository: Repository,
  sides: Sides,
  path: string,
  prefer: Preference | undefined,
): Promise<string | undefined> {
  if (![sides.ours, sides.theirs].every((tree) => tree.get(path)?.startsWith("100"))) return undefined;
  const [ours = "", base, theirs = ""] = await Promise.all(
    [sides.ours, sides.base, sides.theirs].map((tree) => readText(repository, tree, path)),
  );
  // Two brains that were made apart still began from the same files.
  const file = path.slice(repository.prefix.length);
  const texts = [ours, base ?? (Object.hasOwn(SCAFFOLD, file) ? SCAFFOLD[file] : undefined) ?? "", theirs];
  if (texts.some((text) => text.includes("\0") || text.includes("\uFFFD"))) return undefined;
  const isList = /(?:^|\/)\.git(?:ignore|attributes)$/.test(path);
  const flags = isList ? ["--union"] : prefer ? [prefer === "local" ? "--ours" : "--theirs"] : [];
  return asFiles(repository, texts, async (files) => {
    const merged = await askGit(repository.root, ["merge-file", ...flags, ...files]);
    return merged === undefined ? undefined : readFileSync(files[0] ?? "", "utf8");
  });
}
