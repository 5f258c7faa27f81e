import type { Failure } from "../view/failure.ts";
import { duration, oneLine, plural, spaced } from "../view/format.ts";
import { eventHref, quoteOf } from "./quotes.ts";

export interface ErrorRow {
  node_id: string;
  tool: string;
  error_type: string;
  context: string | null;
  message: string | null;
  cause: string | null;
  seq: number | null;
  line: number | null;
  resolved_seq: number | null;
  resolved_context: string | null;
  spent_calls: number | null;
  spent_seconds: number | null;
}

export function failureOf(error: ErrorRow): Failure {
  const { node_id, seq, line, context, resolved_seq, resolved_context, spent_calls, spent_seconds } = error;
  const spent = [spent_calls ? plural(spent_calls, "call") : "", spent_seconds ? duration(spent_seconds) : ""];
  return {
    title: `${oneLine(error.tool, 60)}: ${spaced(error.error_type)}`,
    state: resolved_seq === null ? "unresolved" : "resolved",
    spent: spent.filter(Boolean).join(", "),
    tried: context ? { text: oneLine(context, 160), href: eventHref(node_id, seq, line) } : undefined,
    message: quoteOf(node_id, { quote: error.message, seq, line }, 240),
    cause: error.cause ? oneLine(error.cause, 200) : undefined,
    fix: resolved_context
      ? { text: oneLine(resolved_context, 160), href: eventHref(node_id, resolved_seq) }
      : undefined,
  };
}
