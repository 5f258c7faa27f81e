import { oneLine, plural } from "../../../model/words.ts";
import { isCheck } from "../shell/roles.ts";
import type { Call, Stretch } from "../stretch.ts";
import { plain } from "../text/plain.ts";
import { capitalised, withFullStop } from "../text/prose.ts";
import { baseName, listed, termsOf } from "../text/terms.ts";
import type { Goal } from "./goal.ts";
import type { Ending } from "./outcome.ts";
import { gistOf } from "./report.ts";

const TITLE_CHARS = 80;
const ASK_CHARS = 200;
const RESULT_CHARS = 260;
const FILES_NAMED = 3;

function named(files: readonly string[]): string {
  const names = [...new Set(files.map((file) => oneLine(baseName(file), 40)))];
  if (names.length <= FILES_NAMED) return listed(names);
  return listed([...names.slice(0, FILES_NAMED - 1), plural(files.length - FILES_NAMED + 1, "other file")]);
}

/** A long sentence is cut where a clause ends, if that leaves enough of it. */
function shortened(text: string): string {
  if (text.length <= TITLE_CHARS) return text;
  const breaks = [
    ...text.slice(0, TITLE_CHARS + 8).matchAll(/[,;:，。] ?| [-–—(] ?| (?:and|so|but|because|which|then|since) /g),
  ];
  const at = breaks.findLast(({ index }) => index >= 32 && index <= TITLE_CHARS)?.index;
  return at ? text.slice(0, at).replace(/[,;:]$/, "") : oneLine(text, TITLE_CHARS);
}

function titleFromWork({ calls, replies, turns, log }: Stretch, files: readonly string[]): string {
  const step = calls.find(({ event }) => event.payload.plan?.length)?.event.payload.plan?.[0]?.step;
  if (step) return plain(step);
  if (files.length > 0) return `Changes to ${named(files)}`;
  const gist = replies
    .slice(-3)
    .flatMap((reply) => gistOf(reply).slice(0, 1))
    .at(-1);
  if (gist) return gist.replace(/[.。]$/, "");
  const read = calls.flatMap(({ event }) => event.payload.paths ?? []);
  if (read.length > 0) return `Reading ${named([...new Set(read)])}`;
  const names = calls.map(
    ({ steps, event }) => steps.find(({ role }) => role !== "setup")?.name ?? event.payload.toolName,
  );
  if (names.length > 0) return `Running ${listed([...new Set(names)].slice(0, 3))}`;
  const typed = plain(turns[0]?.prose.lines[0] ?? "");
  if (typed) return capitalised(typed);
  return log.events.some(({ event_type }) => event_type === "context_pruned") ? "Context compacted" : "Untitled";
}

export function titleOf(stretch: Stretch, goal: Goal | undefined, files: readonly string[]): string {
  const { session_title, boundary } = stretch.source;
  const given = !boundary || boundary.type === "subagent" ? plain(session_title ?? "") : "";
  // Some agents take the first prompt for a title, and some a random slug.
  const composed =
    given.includes(" ") &&
    given.length <= TITLE_CHARS &&
    !plain(goal?.turn.event.payload.text ?? "").startsWith(given.slice(0, 30));
  if (composed) return capitalised(given);
  const telling = goal && (termsOf(goal.ask).length >= 2 || files.length === 0);
  return shortened(telling ? goal.ask : titleFromWork(stretch, files)) || "Untitled";
}

function checkName({ steps, event }: Call): string {
  return oneLine(steps.find(isCheck)?.name ?? steps.at(-1)?.name ?? event.payload.toolName, 40);
}

function whatWasAsked({ turns, source }: Stretch, goal: Goal | undefined): string {
  if (!goal) return source.boundary && source.boundary.type !== "subagent" ? "Continues earlier work." : "";
  const later = turns.filter(({ seq, event }) => seq > goal.turn.seq && event.source === "user").length;
  const asked = `${goal.turn.event.source === "user" ? "Asked" : "Briefed"}: ${withFullStop(oneLine(goal.ask, ASK_CHARS))}`;
  return later > 1 ? `${asked} After ${later} more messages:` : asked;
}

/** What was asked, what the agent reported, and what the log shows of it. */
export function summaryOf(stretch: Stretch, goal: Goal | undefined, files: readonly string[], ending: Ending): string {
  const { closing, failing, passing, outcome, reason } = ending;
  const gist = oneLine((closing ? gistOf(closing) : []).join(" "), RESULT_CHARS);
  const asked = whatWasAsked(stretch, goal);
  return (
    [
      gist ? asked.replace(/(?<!:)$/, asked ? " Result:" : "") : asked.replace(/ After \d+ more messages:$/, ""),
      gist,
      files.length > 0 ? `Changed ${named(files)}.` : "",
      failing ? `The last run of ${checkName(failing)} failed.` : "",
      passing && files.length > 0 ? `The last run of ${checkName(passing)} passed.` : "",
      outcome === "success" || (failing && closing) ? "" : reason,
    ]
      .filter(Boolean)
      .join(" ") || reason
  );
}
