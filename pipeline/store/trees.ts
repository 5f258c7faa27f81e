import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git } from "./git.ts";
import type { Repository } from "./repository.ts";

/** Each path in a commit, with git's `MODE OBJECT` for it. */
export type Tree = Map<string, string>;

const BLOBS_AT_ONCE = 2000;

export async function readTree({ root }: Repository, commit: string | undefined): Promise<Tree> {
  const listing = commit ? await git(root, ["ls-tree", "-r", "-z", commit]) : "";
  const entries = listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g);
  return new Map(Array.from(entries, ([, mode, object, path = ""]) => [path, `${mode} ${object}`]));
}

export function objectOf(entry: string): string {
  return entry.slice(entry.indexOf(" ") + 1);
}

/** The paths at which two trees differ. */
export function differences(a: Tree, b: Tree): string[] {
  return [...new Set([...a.keys(), ...b.keys()])].filter((path) => a.get(path) !== b.get(path));
}

/** Lines for `git update-index --index-info` that make these paths as they are in `to`. */
export function indexEntries(paths: readonly string[], from: Tree, to: Tree): string[] {
  const removals = paths.filter((path) => !to.has(path));
  return [
    ...removals.map((path) => `0 ${objectOf(from.get(path) ?? "")}\t${path}`),
    ...paths.filter((path) => to.has(path)).map((path) => `${to.get(path)}\t${path}`),
  ];
}

/** The text of each of these paths that the tree holds. */
export async function* readTexts(
  { root }: Repository,
  tree: Tree,
  paths: readonly string[],
): AsyncGenerator<[path: string, text: string]> {
  const held = paths.filter((path) => tree.has(path));
  const separator = randomUUID();
  for (let start = 0; start < held.length; start += BLOBS_AT_ONCE) {
    const batch = held.slice(start, start + BLOBS_AT_ONCE);
    const input = batch.map((path) => `${objectOf(tree.get(path) ?? "")}\n`).join("");
    const texts = (await git(root, ["cat-file", `--batch=${separator}`], { input })).split(`${separator}\n`);
    for (const [index, path] of batch.entries()) yield [path, texts[index + 1]?.slice(0, -1) ?? ""];
  }
}

export async function readText(repository: Repository, tree: Tree, path: string): Promise<string | undefined> {
  for await (const [, text] of readTexts(repository, tree, [path])) return text;
  return undefined;
}

/** Runs `work` with these texts as files, for the git commands that take nothing else. */
export async function asFiles<Result>(
  { gitDir }: Repository,
  texts: readonly string[],
  work: (files: string[]) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(join(gitDir, "pi-brain-merge-"));
  try {
    for (const [index, text] of texts.entries()) writeFileSync(join(folder, String(index)), text);
    return await work(texts.map((_, index) => join(folder, String(index))));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Stores the texts as objects and enters them in the tree. */
export async function putTexts(repository: Repository, tree: Tree, texts: ReadonlyMap<string, string>): Promise<void> {
  if (texts.size === 0) return;
  const objects = await asFiles(repository, [...texts.values()], (files) =>
    git(repository.root, ["hash-object", "-w", "--no-filters", "--stdin-paths"], { input: `${files.join("\n")}\n` }),
  );
  const ids = objects.split("\n");
  for (const [index, path] of [...texts.keys()].entries()) {
    tree.set(path, `${tree.get(path)?.startsWith("100755") ? "100755" : "100644"} ${ids[index]}`);
  }
}
