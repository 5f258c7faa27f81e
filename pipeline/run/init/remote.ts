import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { BrainError, UsageError } from "../../model/errors.ts";
import { askGit, GitError, git } from "../../store/git.ts";
import { currentBranch } from "../../store/repository.ts";
import type { Writer } from "../../store/writer.ts";
import type { RunContext } from "../context.ts";
import { syncWith } from "../sync/index.ts";
import { Remote, withoutCredentials } from "../sync/remote.ts";

/** A folder is made absolute, since git would look for it from the brain and not from here. */
export function remoteAddress(given: string): string {
  if (given.trim() === "" || /^-|^\w+::|\p{Cc}/u.test(given)) {
    throw new UsageError(
      "--remote is not the address of a git repository.",
      "Give one such as git@github.com:acme/brain.git.",
    );
  }
  return existsSync(given) || /^\.\.?[/\\]/.test(given) ? resolve(given) : given;
}

async function setAddress(
  { brain, repository: { root, prefix } }: Writer,
  url: string,
  context: RunContext,
): Promise<void> {
  const name = brain.config.git.remote;
  const present = await askGit(root, ["config", `remote.${name}.url`]);
  if (present === url) return;
  if (present && prefix !== "") {
    throw new BrainError(
      `The code in ${root} already has the remote ${name} (${withoutCredentials(present)}).`,
      "Leave --remote out to use it, or name another as git.remote in config.yaml.",
    );
  }
  if (present) {
    context.say(`${name} was ${withoutCredentials(present)}.`);
    // What the old remote was known to have says nothing of the new one.
    await git(root, ["remote", "remove", name]);
  }
  await git(root, ["remote", "add", name, url]);
}

/** Sets the remote and takes in the brain that it may already hold. Nothing is pushed. Gives the files received. */
export async function connect(writer: Writer, url: string, context: RunContext): Promise<number> {
  const { brain, repository } = writer;
  await setAddress(writer, url, context);
  let theirs: string | undefined;
  try {
    theirs = await (await Remote.of(repository, brain)).defaultBranch();
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    context.say(`${error.message}\nThe remote is set all the same; "pi-brain sync" uses it once it can be reached.`);
    return 0;
  }
  // A new brain is on main. Beside a remote's master it would be a second brain.
  if (theirs && repository.prefix === "" && !brain.config.git.branch && theirs !== (await currentBranch(repository))) {
    await askGit(repository.root, ["branch", "--move", "--", theirs]);
  }
  return (await syncWith(writer, context, { push: false })).received;
}
