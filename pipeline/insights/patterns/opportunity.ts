import { compareText } from "../../model/words.ts";

/** A node's session, for SQL in which `n` is `nodes`. */
export const SESSION = "coalesce(n.session_id, n.session_file)";

/** The kinds of call in which a pattern has occurred, and so can occur. Empty means any call. */
export function actionsOf(occurrences: readonly { action: string | null }[]): string[] {
  const actions = new Set(occurrences.map(({ action }) => action));
  return actions.has(null) || actions.has("other") || actions.size > 2
    ? []
    : [...actions].map(String).sort(compareText);
}

/** "shell calls", "edit or write calls". */
export function callsNamed(actions: readonly string[]): string {
  return actions.length === 0 ? "tool calls" : `${actions.join(" or ")} calls`;
}
