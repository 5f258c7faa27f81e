import type { Fields } from "../input/json.ts";
import { promptOrTemplate } from "../transcript/templates.ts";
import type { Said } from "../transcript/transcript.ts";
import { contentText, withoutSpans } from "../transcript/wrappers.ts";

/** Skills and `@file` arguments are expanded in front of the person's words. */
function withoutExpansions(text: string): string {
  if (text.startsWith("<skill name=")) return withoutSpans(text, "<skill name=", "</skill>", "drop");
  return text.startsWith("<file name=") ? withoutSpans(text, "<file name=", "</file>") : text;
}

/** Tells who wrote a message of role `user`. */
export function userSaid(message: Fields, turn: { first: boolean; working: boolean }): Said {
  const whole = contentText(message.content).trimStart();
  // Derivatives of pi say who wrote a message; pi's subagent extensions only open theirs with this word.
  const byAgent = message.attribution === "agent" || message.synthetic === true;
  if (turn.first && (byAgent || whole.startsWith("Task: "))) return { form: "brief", text: whole };
  const text = withoutExpansions(whole);
  if (byAgent || text === "") return { form: "context", text: whole };
  return promptOrTemplate(text, turn.working ? "steering" : "prompt");
}
