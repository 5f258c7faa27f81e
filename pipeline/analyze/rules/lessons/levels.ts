import type { Lesson } from "../../../model/findings.ts";
import { fold } from "../text/patterns.ts";

const SKILL = /(?:^|\s)`?\/([a-z][\w:-]{1,40})`?(?=[\s,.]|$)(?!\.\w)|\bthe `?([\w:-]{2,40})`? skill\b/;
const SUBAGENT = /\bthe `?([\w-]{2,40})`? (?:sub-?)?agent\b|\bsub-?agents?\b/;
const MODEL = /\b(?:opus|sonnet|haiku|gpt-[\w.-]{0,20}\w|gemini(?:-[\w.-]{0,20}\w)?)\b/;
const TOOL = /\bthe `?([\w:-]{2,60})`? (?:tool|mcp server)\b/;
const PERSON =
  /\b(?:me|my|i)\b|\b(?:answers?|repl(?:y|ies)|respond|responses?|explanations?|summar(?:y|ies)|emojis?|apologi[sz]e|ask(?:ing)? (?:first|before)|antworte|responde|réponds)\b|отвечай|回答|回复|答えて/;
const OCCASION =
  /^(?:when(?:ever)?|before|after) (?:you )?\w{2,20}ing\b|\bwhen (?:you )?(?:\w{2,20}ing|write|add|review|fix)\b/;

/** What an instruction is about. Most are about the project in which they were given. */
export function levelOf(summary: string): Pick<Lesson, "level" | "subject"> {
  const words = fold(summary);
  const skill = SKILL.exec(words);
  if (skill) return { level: "skill", subject: skill[1] ?? skill[2] };
  const subagent = SUBAGENT.exec(words);
  if (subagent) return { level: "subagent", subject: subagent[1] ?? "any" };
  const model = MODEL.exec(words);
  if (model) return { level: "model", subject: model[0] };
  const tool = TOOL.exec(words);
  if (tool) return { level: "tool", subject: tool[1] };
  if (PERSON.test(words)) return { level: "user" };
  return { level: OCCASION.test(words) ? "task" : "project" };
}
