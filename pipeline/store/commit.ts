import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { askGit, git } from "../core/git.ts";
import { withoutStaleLocks } from "./git-locks.ts";
import { headCommit, type Repository } from "./repository.ts";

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

/** From this many files on, they go into a pack, at the quick compression that loose objects would get. */
export const PACK_FROM = 200;
const INTO_PACK = ["core.bigFileThreshold=1", "pack.compression=1"];

/** Git compares each file that it puts into a pack with all that are there, which for 200,000 takes minutes. */
const FILES_IN_PACK = 10_000;

/** Settings for `git commit-tree`, `merge` and the like, so that they work on a machine with no identity. */
async function identitySettings({ root }: Repository): Promise<string[]> {
  const known = await askGit(root, ["var", "GIT_COMMITTER_IDENT"], { config: ["user.useConfigOnly=true"] });
  return known ? [] : ["user.name=pi-brain", "user.email=pi-brain@localhost"];
}

/** Makes a commit object, signed if the user's git signs. It moves no branch. */
export async function commitTree(
  repository: Repository,
  tree: string,
  parents: readonly string[],
  message: string,
): Promise<string> {
  const [config, sign] = await Promise.all([
    identitySettings(repository),
    askGit(repository.root, ["config", "--type=bool", "--default=false", "commit.gpgSign"]),
  ]);
  const args = ["commit-tree", ...(sign === "true" ? ["-S"] : []), ...parents.flatMap((id) => ["-p", id]), tree];
  return (await git(repository.root, args, { config, input: `${message.replaceAll("\0", "")}\n` })).trim();
}

/** The tree of `base` with these `git update-index --index-info` entries applied. The user's index is not involved. */
export async function treeWith(repository: Repository, base: string | undefined, entries: string[]): Promise<string> {
  const { root, gitDir } = repository;
  const env = { GIT_INDEX_FILE: join(gitDir, `pi-brain-index-${randomUUID()}`) };
  try {
    if (base) await git(root, ["read-tree", base], { env });
    const input = entries.map((entry) => `${entry}\0`).join("");
    if (input) await git(root, ["update-index", "-z", "--index-info"], { env, input });
    return (await git(root, ["write-tree"], { env })).trim();
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

/** Puts the state on disk of exactly these files, relative to the brain, into the index. */
export async function stage({ root, prefix }: Repository, files: readonly string[]): Promise<void> {
  const config = ["core.safecrlf=false", ...(files.length >= PACK_FROM ? INTO_PACK : [])];
  // In the index's own order, no entry has to move to make room for another.
  const waiting = files.map((file) => `${prefix}${file}\0`).sort();
  while (waiting.length > 0) {
    // With --verbose, git would make a pack of each file.
    const input = waiting.splice(0, FILES_IN_PACK).join("");
    await withoutStaleLocks(root, () =>
      git(root, ["update-index", "--add", "--remove", "-z", "--stdin"], { input, config }),
    );
  }
}

/** The index as a tree, and the paths at which that differs from `head`. Git knows both without looking at every file. */
async function indexTree(
  { root }: Repository,
  head: string | undefined,
): Promise<{ tree: string; changed: string[] } | undefined> {
  const tree = await askGit(root, ["write-tree"]);
  if (!tree) return undefined;
  const listing = await git(root, [
    head ? "diff-tree" : "ls-tree",
    "-r",
    "-z",
    "--name-only",
    ...(head ? [head] : []),
    tree,
  ]);
  return { tree, changed: listing.split("\0").slice(0, -1) };
}

/** The tree of `head` with these staged paths and no others. Undefined if they change nothing. */
async function treeOfStaged(
  repository: Repository,
  head: string | undefined,
  paths: ReadonlySet<string>,
): Promise<string | undefined> {
  const { root } = repository;
  const whole = await indexTree(repository, head);
  if (whole?.changed.every((path) => paths.has(path))) return whole.changed.length > 0 ? whole.tree : undefined;
  // The user has staged work of their own. `git commit --only` would leave it out, but matches every path against every other.
  const index = await git(root, ["ls-files", "--stage", "-z"]);
  const staged = new Map(index.split("\0").map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry]));
  const removal = `0 ${"0".repeat(head?.length ?? 40)} 0\t`;
  const tree = await treeWith(
    repository,
    head,
    [...paths].sort().map((path) => staged.get(path) ?? removal + path),
  );
  return head && tree === (await askGit(root, ["rev-parse", `${head}^{tree}`])) ? undefined : tree;
}

/** Commits these staged files and nothing else. Gives the new commit, or undefined when the files change nothing. */
export async function commitStaged(
  repository: Repository,
  files: readonly string[],
  message: string,
): Promise<string | undefined> {
  const { root, prefix } = repository;
  const head = await headCommit(repository);
  const tree = await treeOfStaged(repository, head, new Set(files.map((file) => prefix + file)));
  if (!tree) return undefined;
  const commit = await commitTree(repository, tree, head ? [head] : [], message);
  const reason = `pi-brain commit: ${message.split("\n")[0]}`;
  await withoutStaleLocks(root, () => git(root, ["update-ref", "-m", reason, "HEAD", commit, head ?? ""]));
  return commit;
}
