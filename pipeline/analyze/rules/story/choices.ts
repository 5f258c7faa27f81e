import type { Decision } from "../../../model/findings.ts";
import { oneLine } from "../../../model/words.ts";
import { fieldsOf, listOf, textOf } from "../../../sources/input/json.ts";
import { SEAM } from "../../../sources/transcript/wrappers.ts";
import { type Call, type Stretch, said, type Turn } from "../stretch.ts";

const MOST_LISTED = 20;
const QUESTION_CHARS = 200;
const OPTION_CHARS = 120;
const RECOMMENDED = / \(recommended\)$/i;

interface Option {
  label: string;
  description: string;
}

interface Question {
  text: string;
  options: Option[];
  takesSeveral: boolean;
}

/** Claude Code's AskUserQuestion and Codex's `request_user_input` share this shape. */
function questionsOf({ event }: Call): Question[] {
  const asked = listOf(event.payload.arguments.questions).slice(0, MOST_LISTED).map(fieldsOf);
  return asked.map(({ question, options, multiSelect }) => ({
    text: oneLine(textOf(question) ?? "", QUESTION_CHARS),
    options: listOf(options)
      .slice(0, MOST_LISTED)
      .map(fieldsOf)
      .map(({ label, description }) => ({ label: textOf(label)?.trim() ?? "", description: textOf(description) ?? "" }))
      .filter(({ label }) => label !== ""),
    takesSeveral: multiSelect === true,
  }));
}

function pickedIn(answer: string, { options, takesSeveral }: Question): Option[] {
  return options.filter(({ label }) => (takesSeveral ? `, ${answer}, `.includes(`, ${label}, `) : answer === label));
}

/** Answers come in no fixed order, so one counts only where it names options of a single question. */
function choiceOf(turn: Turn, answer: string, questions: readonly Question[]): Decision[] {
  const [match, rival] = questions
    .map((question) => ({ question, picked: pickedIn(answer, question) }))
    .filter(({ picked }) => picked.length > 0);
  if (!match?.question.text || rival) return [];
  const { question, picked } = match;
  const evidence = said(turn, answer.replace(RECOMMENDED, ""));
  const meaning = picked.length === 1 ? oneLine(picked[0]?.description ?? "", OPTION_CHARS) : "";
  const passedOver = question.options.filter((option) => !picked.includes(option));
  return [
    {
      // The whole quote stands in it, by which publishing knows it for a session's own words.
      what: `${question.text} ${evidence.quote}${meaning ? ` (${meaning})` : ""}`,
      why: "",
      alternatives_considered: passedOver.map(({ label }) => oneLine(label.replace(RECOMMENDED, ""), OPTION_CHARS)),
      evidence,
    },
  ];
}

/** The options that a person picked when the agent asked. */
export function choicesOf({ calls, turns }: Stretch): Decision[] {
  const asks = calls.filter(({ event }) => event.payload.action === "ask");
  const answeredOn = new Map(asks.map((call) => [call.event.result_line, call]));
  return turns.flatMap((turn) => {
    const { line, payload } = turn.event;
    const call = payload.form === "answer" ? answeredOn.get(line) : undefined;
    if (!call) return [];
    const questions = questionsOf(call);
    return payload.text.split(SEAM, MOST_LISTED).flatMap((answer) => choiceOf(turn, answer.trim(), questions));
  });
}
