import { isWork } from "../../model/events.ts";
import { decodeLog } from "../../store/activity.ts";
import { type Draft, redraft } from "./draft.ts";

/**
 * The draft without its copies of forgotten events, analyzed afresh so that nothing in it quotes them.
 * It is the same object if it has none, and undefined if no work is left.
 */
export function withoutKeys(draft: Draft, keys: ReadonlySet<string>): Draft | undefined {
  const decoded = keys.size > 0 && decodeLog(draft.node.source.activity ?? "", draft.log);
  if (!decoded || !("value" in decoded)) return draft;
  const whole = decoded.value;
  const events = whole.events.filter(({ key }) => !keys.has(key));
  const responses = whole.responses.filter(({ response }) => !keys.has(response));
  if (events.length + responses.length === whole.events.length + whole.responses.length) return draft;
  if (responses.length === 0 && !events.some(isWork)) return undefined;
  // A fork takes its title from its parent.
  const node = { ...draft.node, source: { ...draft.node.source, session_title: undefined } };
  return redraft(node, { events, responses });
}
