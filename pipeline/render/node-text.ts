import type { NodeDetails } from "../db/node-details.ts";
import { dayOf } from "../model/time.ts";
import { oneLine, plural } from "../model/words.ts";

function costText({ cost, unpriced_tokens }: NodeDetails): string {
  if (cost === null) return "unpriced";
  const dollars = `$${cost.toFixed(cost < 1 ? 3 : 2)}`;
  return unpriced_tokens > 0 ? `${dollars} and ${plural(unpriced_tokens, "unpriced token")}` : dollars;
}

function section(heading: string, items: readonly string[]): string[] {
  return items.length === 0 ? [] : ["", heading, ...items.map((item) => `  ${item.replaceAll("\n", "\n    ")}`)];
}

function at(line: number | null): string {
  return line === null ? "" : `line ${line}: `;
}

/** One node as plain text. */
export function nodeAsText(node: NodeDetails, timeZone: string): string {
  const usage = node.tokens_used > 0 ? [plural(node.tokens_used, "token"), costText(node)] : [];
  const lessons = node.lessons.map(({ level, confidence, summary, evidence }) =>
    [
      `${summary} (${level}, ${confidence})`,
      ...evidence.map(({ line, quote }) => `${at(line)}"${oneLine(quote, 200)}"`),
    ].join("\n"),
  );
  const errors = node.errors.map(({ line, tool, error_type, context, message, resolved_context }) =>
    [
      `${at(line)}${error_type} in ${tool}: ${oneLine(context, 120)}`,
      message && oneLine(message, 200),
      resolved_context && `resolved by: ${oneLine(resolved_context, 120)}`,
    ]
      .filter(Boolean)
      .join("\n"),
  );
  const decided = node.analyzer_decisions.map(
    ({ id, decision, reasoning, user_feedback }) =>
      `${id}  ${decision}\n${reasoning}${user_feedback ? `\nfeedback: ${user_feedback}` : ""}`,
  );
  return [
    node.title,
    [`${node.id} v${node.version}`, dayOf(node.timestamp, timeZone), node.project, node.type, node.outcome].join(" · "),
    [node.agent, ...node.models, `${node.duration_minutes} min`, ...usage].join(" · "),
    "",
    node.summary,
    ...section(
      "Decisions",
      node.decisions.map(({ what, why }) => (why ? `${what}\nwhy: ${why}` : what)),
    ),
    ...section("Lessons", lessons),
    ...section("Failures", errors),
    ...section(
      "Signals",
      node.signals.map(({ type, detail }) => `${type}: ${detail}`),
    ),
    ...section("Files", node.files),
    ...section("Tags", node.tags.length > 0 ? [node.tags.join(", ")] : []),
    ...section(
      "Linked nodes",
      node.links.map(({ id, type, title }) => `${id}  ${type}: ${title}`),
    ),
    ...section("The analyzer's decisions", decided),
    ...section("Source", [node.session_file, node.data_file]),
  ].join("\n");
}
