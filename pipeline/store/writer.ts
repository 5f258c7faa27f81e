import { appendFileSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { LOCAL_CONFIG } from "../core/config/load.ts";
import { BrainError } from "../core/errors.ts";
import { stampOf, writeWhole } from "../core/files.ts";
import { askGit } from "../core/git.ts";
import { stableId } from "../core/ids.ts";
import type { BrainNode } from "../core/node.ts";
import type { RecordKind } from "../core/record.ts";
import { finishAdvance } from "./advance.ts";
import { type Brain, openBrain } from "./brain.ts";
import { scratchFolder } from "./cache.ts";
import { Catalog, type CatalogOptions } from "./catalog.ts";
import { commitStaged, stage } from "./commit.ts";
import { lock } from "./lock.ts";
import { nodeFile, nodeText } from "./nodes.ts";
import { encodeRecord } from "./records.ts";
import {
  assertNotCode,
  createRepository,
  currentBranch,
  findRepository,
  keepPacked,
  type Repository,
  unfinishedOperation,
  useDataBranch,
} from "./repository.ts";

/**
 * The files that pi-brain has written and not yet committed. A file is listed before it is written, so after a crash
 * the next run can tell its own leftovers from the user's edits. It lives with git's files, to outlast `.cache/`.
 */
class Journal {
  readonly #file: string;
  readonly #paths: Set<string>;

  constructor({ gitDir, prefix }: Repository) {
    this.#file = join(gitDir, `pi-brain-pending-${stableId(prefix)}`);
    // A line without its end was torn by a full disk, and its file was never written.
    const lines = existsSync(this.#file) ? readFileSync(this.#file, "utf8").split("\n") : [];
    this.#paths = new Set(lines.filter((line) => line.endsWith("\t")).map((line) => line.slice(0, -1)));
  }

  get paths(): string[] {
    return [...this.#paths];
  }

  add(path: string): void {
    if (this.#paths.has(path)) return;
    appendFileSync(this.#file, `\n${path}\t`);
    this.#paths.add(path);
  }

  clear(): void {
    rmSync(this.#file, { force: true });
    this.#paths.clear();
  }
}

export interface CommitResult {
  /** Absent when there was nothing to commit, or the commit has to wait. */
  commit?: string | undefined;
  /** Why the files are written but not committed. The next command that writes commits them. */
  waiting?: string;
}

/** The one way to change a brain's tracked files. It exists only while the lock is held: see `withWriter`. */
export class Writer {
  brain: Brain;
  readonly repository: Repository;
  #catalog: Catalog | undefined;
  readonly #journal: Journal;
  readonly #staged = new Set<string>();
  readonly #safeFolders = new Set<string>();

  constructor(brain: Brain, repository: Repository, catalog: Catalog) {
    this.brain = brain;
    this.repository = repository;
    this.#catalog = catalog;
    this.#journal = new Journal(repository);
  }

  get catalog(): Catalog {
    this.#catalog ??= new Catalog(this.brain.dir);
    return this.#catalog;
  }

  /** Call after the config, node files or tombstones changed other than by `addNode`, as in a merge. */
  rescan(): void {
    this.brain = openBrain(this.brain.dir);
    this.#catalog = undefined;
  }

  /** Lists the file for the next commit, having made sure that neither its name nor a link leads out of the brain. */
  #claim(file: string): string {
    const path = join(this.brain.dir, file);
    const refuse = (): never => {
      throw new BrainError(`${path} is outside the brain.`, "Remove the link that leads there, and try again.");
    };
    if (/[\n\t\0\\]|(?:^|\/)(?:\.\.|\.git|)(?:\/|$)/i.test(file)) refuse();
    let folder = dirname(path);
    if (!this.#safeFolders.has(folder)) {
      while (!existsSync(folder)) folder = dirname(folder);
      if (!(realpathSync(folder) + sep).startsWith(realpathSync(this.brain.dir) + sep)) refuse();
      this.#safeFolders.add(dirname(path));
    }
    this.#journal.add(file);
    this.#staged.delete(file);
    return path;
  }

  write(file: string, content: string | Uint8Array): void {
    writeWhole(this.#claim(file), content, scratchFolder(this.brain.dir));
  }

  remove(file: string): void {
    rmSync(this.#claim(file), { force: true });
  }

  /** Adds a file that is already in place to the next commit. */
  include(file: string): void {
    this.#claim(file);
  }

  /** Stores a node as the next version of its id, and gives it back with its number. Write its log first. */
  addNode(draft: BrainNode): BrainNode {
    const { catalog } = this;
    const previous_versions = catalog.versions(draft.id).map(({ id, version }) => `${id}-v${version}`);
    const node = { ...draft, version: catalog.nextVersion(draft.id), previous_versions };
    // A file that was copied by hand may have this name and another node in it.
    while (existsSync(join(this.brain.dir, nodeFile(node)))) node.version++;
    const file = nodeFile(node);
    this.write(file, nodeText(node));
    catalog.add(file, node, stampOf(join(this.brain.dir, file)));
    return node;
  }

  /** Gives the record's file. */
  addRecord<Value extends { at: string }>(kind: RecordKind<Value>, value: Value): string {
    const { file, text } = encodeRecord(kind, value);
    this.write(file, text);
    return file;
  }

  /** The files that the next commit will hold, with any that an interrupted run left. */
  get pending(): string[] {
    return this.#journal.paths;
  }

  async #obstacle(): Promise<string | undefined> {
    const operation = unfinishedOperation(this.repository);
    if (operation) return `a ${operation} is in progress; finish or abort it`;
    return (await currentBranch(this.repository)) ? undefined : "HEAD is detached; switch to a branch";
  }

  /** Does the slow part of a commit for the files so far, so that other work can go on beside it. */
  async stage(): Promise<string | undefined> {
    const files = this.pending.filter((file) => !this.#staged.has(file));
    const obstacle = this.pending.length > 0 && (await this.#obstacle());
    if (obstacle) return obstacle;
    for (const file of files) this.#staged.add(file);
    await stage(this.repository, files);
    return undefined;
  }

  async commit(message: string): Promise<CommitResult> {
    if (this.pending.length === 0) return {};
    const waiting = await this.stage();
    if (waiting) return { waiting };
    const commit = await commitStaged(this.repository, this.pending, message);
    this.#journal.clear();
    this.#staged.clear();
    return { commit };
  }
}

/** For brains made before there was a local config. An unfinished edit of .gitignore is left for its owner to commit. */
async function ignoreLocalConfig(writer: Writer): Promise<void> {
  const file = join(writer.brain.dir, ".gitignore");
  const present = existsSync(file) ? readFileSync(file, "utf8") : "";
  if (present.includes(LOCAL_CONFIG)) return;
  const text = `${present.replace(/(?<=[^\n])$/, "\n")}/${LOCAL_CONFIG}\n`;
  if (await askGit(writer.brain.dir, ["status", "--porcelain", "--", ".gitignore"])) writeWhole(file, text);
  else writer.write(".gitignore", text);
}

async function scaffold(writer: Writer): Promise<void> {
  const { dir } = writer.brain;
  if (await askGit(dir, ["ls-tree", "--name-only", "HEAD", "config.yaml"])) return ignoreLocalConfig(writer);
  const { SCAFFOLD } = await import("./scaffold.ts");
  for (const [file, content] of Object.entries(SCAFFOLD)) {
    const present = existsSync(join(dir, file)) ? readFileSync(join(dir, file), "utf8") : undefined;
    if (present === undefined) writer.write(file, content);
    else if (file === "config.yaml" || present.includes(content)) writer.include(file);
    else writer.write(file, `${present}\n${content}`);
  }
}

/** Runs `work` as the brain's only writer, creating the brain on first use. `work` commits what it writes. */
export async function withWriter<Result>(
  brain: Brain,
  work: (writer: Writer) => Promise<Result>,
  onWait?: () => void,
  options?: CatalogOptions,
): Promise<Result> {
  await assertNotCode(brain.dir);
  mkdirSync(brain.dir, { recursive: true });
  const release = await lock(brain.dir, onWait);
  try {
    const catalog = new Catalog(brain.dir, options);
    const repository = (await findRepository(brain.dir)) ?? (await createRepository(brain));
    const advanced = await finishAdvance(repository);
    const writer =
      (await useDataBranch(repository, brain)) || advanced
        ? new Writer(openBrain(brain.dir), repository, new Catalog(brain.dir))
        : new Writer(brain, repository, catalog);
    await scaffold(writer);
    const result = await work(writer);
    await keepPacked(repository);
    return result;
  } finally {
    release();
  }
}
