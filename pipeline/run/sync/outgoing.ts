import { BrainError } from "../../model/errors.ts";
import { plural } from "../../model/words.ts";
import { git } from "../../store/git.ts";
import type { Link } from "./integrate.ts";

/** The one commit of pi-brain's own that reaches outside the brain's folder. */
export const IN_REPO_SUBJECT = "Keep a brain in this repository";

/** The arguments of `git log` for the commits that a push would publish. */
export function unpushedRange({ remote }: Link, tip: string | undefined): string[] {
  return ["HEAD", "--not", tip ?? `--remotes=${remote.name}`];
}

export async function countUnpushed(link: Link, tip: string | undefined): Promise<number> {
  return Number(await git(link.repository.root, ["rev-list", "--count", ...unpushedRange(link, tip)]));
}

/** In a repository that also holds code, publishing the user's commits is the user's decision. */
export async function assertNoCode(link: Link, tip: string | undefined): Promise<void> {
  const { repository, remote, branch } = link;
  if (repository.prefix === "") return;
  const log = await git(repository.root, [
    ...["log", "--full-history", "--no-merges", "--no-show-signature", "--format=%h %s"],
    ...[...unpushedRange(link, tip), "--", `:(exclude,literal)${repository.prefix}`],
  ]);
  const commits = log.split("\n").filter((line) => line && !line.endsWith(` ${IN_REPO_SUBJECT}`));
  if (commits.length === 0) return;
  throw new BrainError(
    `Nothing was pushed: ${branch} has ${plural(commits.length, "unpushed commit")} to files outside the brain.\n${commits
      .slice(0, 5)
      .map((line) => `  ${line}`)
      .join("\n")}`,
    `The remote's changes are integrated. When your commits are ready, "git push ${remote.name} ${branch}" publishes them and the brain's.`,
  );
}
