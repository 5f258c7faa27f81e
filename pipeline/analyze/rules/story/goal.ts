import { ASSENT, withoutFiller } from "../prompts/cues.ts";
import type { Stretch, Turn } from "../stretch.ts";
import { fold, openings } from "../text/patterns.ts";
import { plain } from "../text/plain.ts";
import { capitalised, isQuestion } from "../text/prose.ts";
import { termsOf } from "../text/terms.ts";

/** What a node was asked to do. */
export interface Goal {
  turn: Turn;
  /** The sentence that asks, in plain text and without its courtesies. */
  ask: string;
}

const TURNS_READ = 6;
const SENTENCES_READ = 12;

const COURTESY =
  /^(?:(?:yes|yeah|yep|sure|no|nope|wait|thanks|thank you|great|good|perfect|fair enough|never mind|actually|claude|codex)[,.!]{1,3} |(?:can|could|would|will) (?:you|we) (?:please |just |also |maybe )?(?:help (?:me )?(?:to )?)?|i(?:'d| would)? (?:actually )?(?:want|need|like) (?:to ask )?you to |(?:let's|lets|let us|we need to|we should|i want to|i need to|i'd like to|help me|go ahead and|your (?:task|job) is to) (?:also |now )?)/i;

export const TASK_VERB = openings(
  /add|analy[sz]e|audit|build|bump|change|check|clean|commit|compare|configure|convert|copy|create|debug|delete|deploy|describe|design|document|draft|drop|ensure|examine|explain|explore|extract|figure out|find|finish|fix|generate|give|implement|improve|install|investigate|list|look|make|merge|migrate|move|optimi[sz]e|plan|port|prepare|propose|push|rebase|refactor|release|remove|rename|replace|research|resolve|revert|review|rework|rewrite|run|search|set up|show|simplify|speed up|split|summari[sz]e|support|switch|tell|test|translate|update|upgrade|use|verify|write/,
);

function bare(sentence: string): string {
  let text = plain(sentence);
  let asksPolitely = false;
  for (let round = 0; round < 3; round++) {
    text = withoutFiller(text);
    asksPolitely ||= /^(?:can|could|would|will) (?:you|we) /i.test(text);
    text = text.replace(COURTESY, "");
  }
  return (asksPolitely ? text.replace(/\?$/, "") : text)
    .replace(/,? please(?=[.?!]?$)/i, "")
    .replace(/[\s.!:,;。…]{1,8}$/, "");
}

/** How well a sentence would serve as a title: 0 for not at all. */
function merit(sentence: string): number {
  const terms = termsOf(sentence).length;
  const words = fold(sentence);
  if (terms === 0 || /^(?:you are|you're) |^#/.test(words) || (terms <= 2 && ASSENT.test(words))) return 0;
  if (terms === 1) return 1;
  return TASK_VERB.test(words) || isQuestion(sentence) ? 3 : terms >= 4 ? 2.5 : 2;
}

function askIn(turn: Turn): { ask: string; merit: number } {
  let best = { ask: "", merit: 0 };
  for (const [at, sentence] of turn.sentences.slice(0, SENTENCES_READ).entries()) {
    const ask = bare(sentence);
    // People say first what matters most: a later sentence has to be clearly better.
    const worth = merit(ask) - (at > 0 && best.merit >= 2.5 && termsOf(ask).length < 4 ? 1 : 0);
    if (worth > best.merit) best = { ask: capitalised(ask), merit: worth };
    if (best.merit === 3) break;
  }
  return best;
}

/** The first message that asks for something in words of its own, which "yes" and "continue" do not. */
export function goalOf({ turns }: Stretch): Goal | undefined {
  let fallback: Goal | undefined;
  for (const turn of turns.slice(0, TURNS_READ)) {
    const { ask, merit } = askIn(turn);
    const { form } = turn.event.payload;
    const answered = turn.calls.length + turn.replies.length > 0;
    if (merit >= 2 && form !== "answer" && (form !== "command" || answered)) return { turn, ask };
    if (merit > 0 && (answered || !fallback)) fallback = fallback?.turn.calls.length ? fallback : { turn, ask };
  }
  return fallback;
}
