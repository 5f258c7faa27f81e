import { stableId } from "../../model/ids.ts";
import type { Session } from "../../model/session.ts";
import { type Fields, fieldsOf, idOf, numberOf, textOf } from "../input/json.ts";
import { timeOf } from "../transcript/clock.ts";
import type { Transcript } from "../transcript/transcript.ts";

/** What the first `session_meta`, or the first line of a bare file, says about the file. */
export interface Header {
  id: string | undefined;
  /** Tells the file of a revert from the first file of its thread. */
  suffix?: string;
  startedAt?: string;
  forkedFrom?: string;
  /** Lines with a lower ordinal are the parent's history, repeated for a subagent. */
  ownFrom: number;
  /** The file goes on from another, without repeating its usage. */
  continues: boolean;
}

export const NO_HEADER: Header = { id: undefined, ownFrom: 0, continues: false };

/** A revert to the very start has no history to point at; only its name, with two ids, shows what it is. */
const REVERT_NAME = /[0-9a-f]{12}_[0-9a-f-]{36}\.jsonl(?:\.zst)?$/i;

function relate(out: Transcript, relation: NonNullable<Session["parent"]>["relation"], id: string | undefined): void {
  out.about.parent = { relation, ...(id && { thread: out.source.text.id(id) }) };
}

export function readHeader(meta: Fields, out: Transcript): Header {
  const { text, clock, path } = out.source;
  const { branch, repository_url } = fieldsOf(meta.git);
  out.enter(textOf(meta.cwd));
  if (textOf(branch)) out.about.gitBranch = text.label(String(branch));
  if (textOf(repository_url)) out.about.remote = text.verbatim(String(repository_url));

  const id = idOf(meta.id);
  const forkedFrom = idOf(meta.forked_from_id);
  const base = idOf(fieldsOf(meta.history_base).thread_id);
  const reverted = (base !== undefined && (base === id || !forkedFrom)) || REVERT_NAME.test(path);
  const { subagent } = fieldsOf(meta.source);
  if (subagent) {
    const spawn = fieldsOf(fieldsOf(subagent).thread_spawn);
    const name = textOf(spawn.agent_nickname) ?? textOf(spawn.agent_role) ?? textOf(subagent) ?? id ?? "subagent";
    out.about.subagent = text.label(name);
    relate(out, "subagent", idOf(spawn.parent_thread_id) ?? idOf(meta.parent_thread_id) ?? forkedFrom);
  } else if (reverted) relate(out, "tree_jump", id);
  else if (forkedFrom) relate(out, "fork", forkedFrom);

  const started = reverted ? undefined : timeOf(meta.timestamp);
  const ownFrom = numberOf(meta.subagent_history_start_ordinal) ?? 0;
  return {
    id,
    suffix: reverted ? stableId(clock.now, base ?? "") : undefined,
    startedAt: started === undefined ? undefined : new Date(started).toISOString(),
    forkedFrom,
    ownFrom,
    continues: base !== undefined || ownFrom > 0,
  };
}
