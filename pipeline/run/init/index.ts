import { existsSync } from "node:fs";
import { join } from "node:path";
import { BrainError } from "../../model/errors.ts";
import { type Brain, openBrain } from "../../store/brain.ts";
import { currentBranch } from "../../store/repository.ts";
import type { Writer } from "../../store/writer.ts";
import { changeBrain, type Settled, settle } from "../change.ts";
import type { RunContext } from "../context.ts";
import { brainExists } from "../database.ts";
import { sync } from "../sync/index.ts";
import { PUBLIC_WARNING } from "../sync/remote.ts";
import { applyEdits, assertUnedited } from "../upkeep/edits.ts";
import { GITHUB_SETTINGS, githubFiles } from "./github.ts";
import { includeStored, joinRepository } from "./in-repo.ts";
import { connect, remoteAddress } from "./remote.ts";
import { type Pin, pinTool } from "./tool.ts";

export interface InitOptions {
  remote?: string | undefined;
  github?: boolean | undefined;
  inRepo?: boolean | undefined;
  /** A git URL or a tarball of this tool. By default, a tarball of the release that is running. */
  tool?: string | undefined;
  /** False to make no package-lock.json, for which npm needs the network. */
  lock?: boolean | undefined;
}

export interface InitResult extends Settled {
  created: boolean;
  /** The top of the repository that holds the brain. */
  repository: string;
  /** Files that came from the remote. */
  received: number;
  /** The workflows and npm files that were written or removed. */
  files: string[];
  /** What to switch on at GitHub. Empty where no workflow serves the brain. */
  settings: readonly string[];
}

async function addWorkflows(writer: Writer, pin: Pin, lock: boolean, context: RunContext): Promise<string[]> {
  if (writer.repository.prefix !== "") {
    throw new BrainError(
      `${writer.brain.dir} is kept beside code, and --github is for a brain with a repository of its own.`,
      "Give --brain another folder. A copy of pi-brain's repository has the workflows already.",
    );
  }
  const edits = await githubFiles(writer.brain.dir, pin, lock, context);
  await assertUnedited(writer, edits);
  applyEdits(writer, edits);
  return [...edits.keys()].sort();
}

/** Makes a brain, or adds a remote or the workflows to one. It pushes nothing, and a second run changes nothing. */
export async function init(brain: Brain, options: InitOptions, context: RunContext): Promise<InitResult> {
  const created = !brainExists(brain);
  const url = options.remote === undefined ? undefined : remoteAddress(options.remote);
  const pin = options.github ? await pinTool(options.tool, context.env) : undefined;
  if (options.inRepo) await joinRepository(brain);

  const { branch, ...result } = await changeBrain(brain, context, async (writer) => {
    const { root, prefix } = writer.repository;
    if (options.inRepo) await includeStored(writer);
    const started = await writer.commit("Start a brain");
    const received = url ? await connect(writer, url, context) : 0;
    const files = pin ? await addWorkflows(writer, pin, options.lock ?? true, context) : [];
    const settled = await settle(writer, context, "Add the brain's workflows");
    const served = ["", "data/"].includes(prefix) && existsSync(join(root, ".github/workflows/brain-push.yml"));
    const settings = served && (pin || options.inRepo) ? GITHUB_SETTINGS : [];
    const commit = settled.commit ?? started.commit;
    return {
      ...settled,
      commit,
      created,
      repository: root,
      received,
      files,
      settings,
      branch: await currentBranch(writer.repository),
    };
  });
  context.say(PUBLIC_WARNING);

  // The remote's config may have named a data branch, which is where the brain really is.
  const joined = openBrain(brain.dir);
  if (result.received === 0 || (joined.config.git.branch ?? branch) === branch) return result;
  const { received, nodes, unpushed } = await sync(joined, context, { push: false });
  return { ...result, nodes, unpushed, received: result.received + received };
}
