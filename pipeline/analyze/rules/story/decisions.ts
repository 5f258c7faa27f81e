import type { Decision } from "../../../model/findings.ts";
import { oneLine } from "../../../model/words.ts";
import { withoutFiller } from "../prompts/cues.ts";
import { isByPerson, type Reply, type Stretch, said, type Turn } from "../stretch.ts";
import { plain } from "../text/plain.ts";
import { capitalised, isQuestion, proseOf, sentencesOf } from "../text/prose.ts";
import { termsOf } from "../text/terms.ts";
import { choicesOf } from "./choices.ts";

const MOST_ASKED_FOR = 50;
const MOST_FOUND = 8;
const TEXT_CHARS = 500;

const REMEMBER = /\bremember this decision[ \t]{0,2}[:：]\s{0,4}/gi;
const PERSON_DECIDES =
  /^(?:(?:yes|no|fine|good|agreed)[,.] )?(?:decision: |(?:we|i)(?:'ve| have)? decided (?:to |on |that )?|(?:let's|we'll|we will|we're going to) (?=go with |stick (?:with|to) |use |keep |switch to )|(?=go with |stick with )|we're (?=going with ))/i;
const AGENT_DECIDES =
  /^(?:decision: |(?:i|we)(?:'ve| have)? (?:decided (?:to |on )|(?=chose |opted (?:for|to) |went with ))|i(?:'ll| will) (?=go with ))/i;
const AGENT_CHOOSES =
  /^(?:i|we)(?:'ve| have)? (?=(?:used|kept|put|stored|picked) .{1,120} (?:instead of|rather than) .{1,120} (?:because|since|so) )/i;
const MAY_DECIDE = /[Dd]eci(?:sion:|ded )|chose |opted |went with |go with |instead of |rather than /;
const BECAUSE =
  /(?:,| [—–-])? (?:because|since(?! \d)|so that|weil|porque|parce que|потому что) |[.;,]? (?:why|reason|rationale): |，?因为/i;
const ALTERNATIVE = /(?: instead of | rather than |, not |(?<=^(?:chose|picked) .{1,80}) over )([^,;:.(—]{2,80})/i;

function tidy(text: string): string {
  return capitalised(oneLine(text, TEXT_CHARS).replace(/[.,;!\s]{1,4}$/, ""));
}

function decisionOf(text: string, evidence: Decision["evidence"]): Decision {
  const reason = BECAUSE.exec(text);
  const what = tidy(reason?.index ? text.slice(0, reason.index) : text);
  const why = reason?.index ? tidy(text.slice(reason.index + reason[0].length)) : "";
  const alternative = ALTERNATIVE.exec(what)?.[1]?.trim();
  return { what, why, alternatives_considered: alternative ? [alternative] : [], evidence };
}

/** "Remember this decision: …" runs to the end of its paragraph, or to the next one. */
function askedFor(turn: Turn): Decision[] {
  const { text } = turn.event.payload;
  const marks = [...text.matchAll(REMEMBER)].slice(0, MOST_ASKED_FOR);
  const typed = marks.length > 0 ? turn.prose.lines.join("\n") : "";
  return marks.flatMap((mark, at) => {
    const start = mark.index + mark[0].length;
    const end = Math.min(marks[at + 1]?.index ?? Infinity, start + 2 * TEXT_CHARS);
    const body = text.slice(start, end).split(/\n[ \t\r]{0,8}\n/, 1)[0] ?? "";
    const opening =
      text
        .slice(mark.index, start + 40)
        .split("\n", 1)[0]
        ?.trim() ?? "";
    if (body.trim() === "" || !typed.includes(opening)) return [];
    return [decisionOf(body.replace(/\s+/g, " "), said(turn, mark[0] + body))];
  });
}

function stated(speaker: Turn | Reply, sentences: readonly string[], ...leads: RegExp[]): Decision[] {
  return sentences.flatMap((sentence) => {
    if (sentence.length > 400 || isQuestion(sentence) || sentence.includes("…")) return [];
    const text = withoutFiller(sentence.replaceAll("**", ""));
    const lead = leads.find((pattern) => pattern.test(text));
    const rest = lead && plain(text.replace(lead, ""));
    // "Go with option 2" means nothing without the list.
    if (
      !rest ||
      termsOf(rest).length < 2 ||
      /^\w{1,10}(?: with)? (?:option|the (?:first|second|third|last)|your|that|this|it|going)\b/i.test(rest)
    )
      return [];
    return [decisionOf(rest, said(speaker, sentence))];
  });
}

/** Decisions that a person asked to have remembered, then choices that the person picked or that either stated. */
export function decisionsOf(stretch: Stretch): Decision[] {
  const { turns, replies } = stretch;
  const typed = turns.filter(isByPerson);
  const byPerson = typed.flatMap((turn) => stated(turn, turn.sentences.slice(0, 20), PERSON_DECIDES));
  const byAgent = replies
    .filter(({ event }) => MAY_DECIDE.test(event.payload.text))
    .flatMap((reply) =>
      stated(
        reply,
        sentencesOf(proseOf(reply.event.payload.text, "agent").lines.filter((line) => MAY_DECIDE.test(line))),
        AGENT_DECIDES,
        AGENT_CHOOSES,
      ),
    );
  const remembered = typed.flatMap(askedFor).slice(0, MOST_ASKED_FOR);
  const picked = choicesOf(stretch);
  const covered = new Set([...remembered, ...picked].map(({ evidence }) => evidence?.seq));
  const others = byPerson.filter(({ evidence }) => !covered.has(evidence?.seq));
  const found = [...picked, ...others, ...byAgent].slice(0, MOST_FOUND);
  const distinct = Map.groupBy([...remembered, ...found], ({ what }) => what);
  return [...distinct.values()].flatMap((same) => same.slice(0, 1));
}
