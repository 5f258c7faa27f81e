import type { Reply } from "../stretch.ts";
import { plain } from "../text/plain.ts";
import { capitalised, isQuestion, proseOf, sentencesOf, withFullStop } from "../text/prose.ts";
import { termsOf } from "../text/terms.ts";

const LINES_READ = 14;
const ENOUGH_CHARS = 90;

const CHEER =
  /^(?:(?:perfect|great|excellent|done|all done|all set|good|sure|ok(?:ay)?|alright|got it|absolutely|certainly|you(?:'re| are) (?:absolutely )?right|good (?:catch|point|question)|great question|summary)(?:[!.,:]{1,3}| [—–-])\s{0,2}){1,3}/i;
/** Announces what follows, or what the agent is about to do, and reports nothing. */
const ANNOUNCES =
  /^(?:here(?:['’]s| is| are)|summary of|i now have|i'm ready|let me|now (?:let|i)|i'll|i will|i'm going to|let's|next,? i|if you|would you|want me|i (?:now )?have (?:all|enough|a (?:clear|complete|good))|now i have)/i;

/** Leads into a list, and is no sentence without it. */
const UNFINISHED =
  /\b(?:because|that|now|to|with|by|is|are|was|were|it|covers?|covering|includes?|including|following|I)\s?:$/;

/** The first sentences of a reply that report something, in plain text. */
export function gistOf({ event }: Reply): string[] {
  const lines = proseOf(event.payload.text.slice(0, 1500), "agent").lines.slice(0, LINES_READ);
  const isHeading = (line: string): boolean =>
    /^#{1,6} |^\*\*[^*]{1,80}\*\*:?$/.test(line) || (line.length < 30 && !/[.!。]$/.test(line) && lines.length > 2);
  const gist: string[] = [];
  let length = 0;
  for (const line of lines) {
    if (isHeading(line)) continue;
    for (const raw of sentencesOf([plain(line)])) {
      const sentence = raw.replace(CHEER, "");
      if (
        ANNOUNCES.test(sentence) ||
        UNFINISHED.test(sentence.slice(-20)) ||
        isQuestion(sentence) ||
        termsOf(sentence).length < 2
      )
        continue;
      gist.push(withFullStop(capitalised(sentence)));
      length += sentence.length;
      if (length >= ENOUGH_CHARS || gist.length === 3) return gist;
    }
  }
  return gist;
}
