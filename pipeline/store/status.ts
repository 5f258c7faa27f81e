import type { Brain } from "./brain.ts";
import { askGit } from "./git.ts";
import { findRepository, type Repository } from "./repository.ts";

export interface BrainStatus {
  brain: string;
  /** The config's remote, or null when the repository has none of that name. */
  remote: string | null;
  /** Commits to the brain that the remote is not known to have. */
  unpushed: number;
  /** Files in the brain that differ from the last commit. */
  uncommitted: number;
}

export async function brainStatus({ dir, config }: Brain, known?: Repository): Promise<BrainStatus> {
  if (!(known ?? (await findRepository(dir)))) return { brain: dir, remote: null, unpushed: 0, uncommitted: 0 };
  const { remote } = config.git;
  const [url, unpushed, changes] = await Promise.all([
    askGit(dir, ["remote", "get-url", remote]),
    askGit(dir, ["rev-list", "--count", "HEAD", "--not", `--remotes=${remote}`, "--", "."]),
    askGit(dir, ["status", "--porcelain", "--branch", "--no-ahead-behind", "--", "."]),
  ]);
  return {
    brain: dir,
    remote: url ? remote : null,
    unpushed: Number(unpushed ?? 0),
    uncommitted: changes ? changes.split("\n").length - 1 : 0,
  };
}
