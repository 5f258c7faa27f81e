import { TOMBSTONE } from "../../model/record.ts";
import { commitTree } from "../../store/commit.ts";
import { askGit, git } from "../../store/git.ts";
import { withoutStaleLocks } from "../../store/git-locks.ts";
import { readRecords } from "../../store/records.ts";
import { headCommit } from "../../store/repository.ts";
import { objectOf, readTree } from "../../store/trees.ts";
import type { Writer } from "../../store/writer.ts";
import type { RunContext } from "../context.ts";
import { discardDerived } from "../upkeep/derived.ts";
import { applyEdits, assertUnedited, type Edits } from "../upkeep/edits.ts";
import type { Link } from "./integrate.ts";
import { unpushedRange } from "./outgoing.ts";

/** The records that `forget` and `redact` leave. */
export const CLEANING_RECORDS = ["records/tombstone", "records/redaction"];

const RAW_LOG = [
  "log",
  "--full-history",
  "-m",
  "--root",
  "--raw",
  "--no-abbrev",
  "--no-renames",
  "--no-show-signature",
  "--format=",
];

/**
 * Whether `forget` or `redact` ran on one side while the other went on unaware. The unpushed commits tell, since a merge
 * lists what it brought in; so a sync that was cut short comes to the same answer.
 */
export async function cleaningIsDue(link: Link, tip: string | undefined): Promise<boolean> {
  const { root, prefix } = link.repository;
  const paths = CLEANING_RECORDS.map((folder) => prefix + folder);
  return (await git(root, [...RAW_LOG, ...unpushedRange(link, tip), "--", ...paths])).trim() !== "";
}

/** Does to the merged files what `forget` and `redact` did to one side's. */
export async function cleanMerged(writer: Writer, context: RunContext): Promise<void> {
  const { dir } = writer.brain;
  const [{ planSweep }, { planScrub }] = await Promise.all([
    import("../upkeep/sweep.ts"),
    import("../upkeep/scrub.ts"),
  ]);
  const apply = async ({ edits }: { edits: Edits }): Promise<void> => {
    await assertUnedited(writer, edits);
    applyEdits(writer, edits);
  };
  await apply(await planSweep(writer.brain, writer.catalog, readRecords(dir, TOMBSTONE).records, context.home));
  if (await askGit(dir, ["ls-tree", "HEAD", "records/redaction"])) await apply(await planScrub(writer.brain, context));
  if (writer.pending.length > 0) await discardDerived(writer);
  await writer.commit("Remove what was forgotten or redacted");
}

/**
 * Replaces the unpushed commits by one, if they hold files that have since been removed: pushing them would publish
 * in history what was forgotten or redacted. It also keeps a purged history from being pushed back. True if it did.
 */
export async function foldUnpushed(link: Link, tip: string | undefined): Promise<boolean> {
  const { repository } = link;
  const { root } = repository;
  const range = unpushedRange(link, tip);
  const head = (await headCommit(repository)) ?? "";
  const present = new Set([...(await readTree(repository, head)).values()].map(objectOf));
  const log = await git(root, [...RAW_LOG, "--no-merges", ...range]);
  const added = Array.from(log.matchAll(/^:\d+ \d+ \w+ (\w+) [AM]/gm), ([, object = ""]) => object);
  if (added.every((object) => present.has(object))) return false;

  const published = (await git(root, ["rev-list", "--boundary", ...range])).match(/(?<=^-)\w+$/gm) ?? [];
  const folded = await commitTree(repository, `${head}^{tree}`, tip ? [tip] : published, "Add this machine's work");
  const reason = "pi-brain: leave forgotten and redacted text out of history";
  await withoutStaleLocks(root, () => git(root, ["update-ref", "-m", reason, "HEAD", folded, head]));
  return true;
}
