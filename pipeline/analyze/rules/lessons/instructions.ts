import type { Lesson } from "../../../model/findings.ts";
import { oneLine } from "../../../model/words.ts";
import { withoutFiller } from "../prompts/cues.ts";
import type { Prompt } from "../prompts/intent.ts";
import { TASK_VERB } from "../story/goal.ts";
import { said } from "../stretch.ts";
import { fold, phrases } from "../text/patterns.ts";
import { termsOf } from "../text/terms.ts";
import { directiveIn } from "./directives.ts";
import type { Harvest } from "./harvest.ts";
import { levelOf } from "./levels.ts";

/** A longer message is a specification or a pasted document: its "always" and "never" describe that one task. */
const CONVERSATIONAL_CHARS = 1200;
const SENTENCES_READ = 40;
const MOST_CANDIDATES = 60;

const WITHDRAWS = phrases(
  /never ?mind|scratch that|forget (?:that|it|what i said|about|the)|disregard|ignore (?:that|what i said|my)|i take (?:that|it) back|changed my mind|on second thoughts?|no longer applies/,
  /vergiss|olvida|oublie|esquece|забудь/,
  /算了|当我没说|撤回|取り消|忘れて|취소/,
);
const PERMITS = phrases(
  /(?:is|are|it's|that's) (?:fine|ok|okay|allowed)|you (?:can|may)|after all|go ahead and|switch(?:ing)? back/,
);
const DEFEATS_GUARD =
  /--no-verify|force[- ]push|push (?:-f|--force)|--dangerously|--insecure|\b(?:skip|disable|bypass|ignore)(?: \w{1,12}){0,2} (?:hooks?|tests?|checks?|sandbox|ci|permissions?|verification|lint\w{0,3})\b/;
const PROHIBITION = /\b(?:never|not|don't|no|avoid|without|nie|niemals|nunca|jamais)\b|никогда|不要|ないで/;

interface Candidate {
  prompt: Prompt;
  lesson: Lesson;
  terms: string[];
}

function withdraws(later: Prompt, { prompt, terms }: Candidate, isNext: boolean): boolean {
  const takesBack = WITHDRAWS.test(later.words);
  if (!takesBack && !PERMITS.test(later.words)) return false;
  const spoken = termsOf(later.words);
  const shared = terms.filter((term) => spoken.includes(term)).length;
  if (!takesBack)
    return shared >= Math.min(2, terms.length) || (shared > 0 && /\bactually\b|after all/.test(later.words));
  return shared > 0 || (isNext && prompt.sentences.length <= 2);
}

function candidatesIn(prompt: Prompt, harvest: Harvest): Candidate[] {
  const corrects = prompt.intent === "correction";
  const long = prompt.prose.lines.reduce((sum, line) => sum + line.length, 0) > CONVERSATIONAL_CHARS;
  const reviews =
    corrects ||
    (prompt.lastCall !== undefined && prompt.sentences.length <= 3 && !TASK_VERB.test(withoutFiller(prompt.words)));
  const holds = { standing: true, universal: reviews && !long, preference: corrects && !long };
  return prompt.sentences.slice(0, SENTENCES_READ).flatMap((sentence, at, sentences) => {
    const directive = directiveIn(sentence);
    if (!directive || !holds[directive.force]) return [];
    const { summary, force } = directive;
    const declined = `Drew no lesson from "${oneLine(summary, 80)}"`;
    const words = fold(summary);
    const guard = words.search(DEFEATS_GUARD);
    if (guard !== -1 && !PROHIBITION.test(words.slice(0, guard))) {
      harvest.decline(prompt, declined, "It would have later sessions defeat a guard.");
      return [];
    }
    if (WITHDRAWS.test(fold(sentences[at + 1]?.slice(0, 200) ?? ""))) {
      harvest.decline(prompt, declined, "The person took it back in the same message.");
      return [];
    }
    const lesson: Lesson = {
      ...levelOf(summary),
      summary,
      details:
        force !== "standing" || corrects
          ? "The person said this to correct the agent."
          : "The person gave this as a standing instruction.",
      confidence: long ? "low" : force === "standing" ? "high" : "medium",
      basis: force === "standing" ? "instruction" : "correction",
      tags: [],
      evidence: [said(prompt, sentence)],
    };
    return [{ prompt, lesson, terms: termsOf(summary) }];
  });
}

/** Lessons in a person's own words. Gives the prompts that held one. */
export function learnFromInstructions(prompts: readonly Prompt[], harvest: Harvest): Set<Prompt> {
  const taught = new Set<Prompt>();
  let standing: Candidate[] = [];
  prompts.forEach((prompt, at) => {
    if (standing.length > 0 && (WITHDRAWS.test(prompt.words) || PERMITS.test(prompt.words))) {
      standing = standing.filter((candidate) => {
        if (!withdraws(prompt, candidate, prompts[at - 1] === candidate.prompt)) return true;
        const reasoning = `The person took it back at line ${prompt.event.line}.`;
        harvest.decline(prompt, `Drew no lesson from "${oneLine(candidate.lesson.summary, 80)}"`, reasoning);
        return false;
      });
    }
    if (prompt.event.payload.form === "command" || standing.length >= MOST_CANDIDATES) return;
    const found = candidatesIn(prompt, harvest);
    if (found.length > 0) taught.add(prompt);
    standing.push(...found);
  });
  for (const { lesson } of standing) harvest.keep(lesson);
  return taught;
}
