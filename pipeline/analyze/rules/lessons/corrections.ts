import type { Lesson, LessonLevel } from "../../../model/findings.ts";
import { goalOf } from "../failures/episodes.ts";
import type { Prompt } from "../prompts/intent.ts";
import { PACKAGE_MANAGERS, type Step } from "../shell/steps.ts";
import { type Call, ran, type Stretch, said } from "../stretch.ts";
import { fold, phrases } from "../text/patterns.ts";
import { ONE_OFF } from "./directives.ts";
import type { Harvest } from "./harvest.ts";
import { code, sentence } from "./wording.ts";

interface Habit {
  complaint: RegExp;
  level: LessonLevel;
  summary: string;
}

/** What people often have to tell an agent. One wording for each lets the same complaint add up across sessions. */
const HABITS: Habit[] = [
  {
    complaint: phrases(
      /read .{0,120}(?:in full|fully|completely|in its entirety)|(?:read|reading) the (?:whole|full|entire) (?:\w{1,12} )?files?/,
    ),
    level: "user",
    summary: "Read a file in full before changing or porting it, not in slices.",
  },
  {
    complaint: phrases(
      /(?:didn't|did not|never) (?:ask|tell|told|asked|say) (?:you )?to (?:commit|push)|(?:why did|who told) you (?:to )?(?:commit|push)|stop (?:committing|pushing)/,
    ),
    level: "user",
    summary: "Do not commit or push until asked to.",
  },
  {
    complaint: phrases(
      /you (?:didn't|did not|never|haven't|forgot to) (?:even |actually )?(?:run|ran) (?:the |any )?tests|did you (?:even|actually) (?:run|test)/,
    ),
    level: "task",
    summary: "Run the tests before reporting that a change is done.",
  },
  {
    complaint: phrases(
      /(?:don't|do not|stop|why did you) (?:just )?(?:skip|delet|disabl|remov|weaken|comment)\w{0,4} (?:out )?(?:\w{1,12} ){0,2}(?:tests?|assertions?)|fix the code, not the tests?/,
    ),
    level: "task",
    summary: "When a test fails, fix the cause; do not skip, delete or weaken the test.",
  },
  {
    complaint: phrases(
      /(?:didn't|did not|never) ask(?:ed)? (?:you )?to (?:change|touch|refactor|rewrite|reformat|rename)|unrelated (?:changes|files|code)|only (?:change|do) what i asked/,
    ),
    level: "user",
    summary: "Change only what was asked for; leave unrelated code as it is.",
  },
  {
    complaint: phrases(
      /(?:didn't|did not) ask (?:you )?to (?:implement|code|edit|fix)|i (?:only|just) asked (?:a question|why|how|what)/,
    ),
    level: "user",
    summary: "When asked a question, answer it and change no files.",
  },
  {
    complaint: phrases(/(?:too many|stop adding|unnecessary|useless|obvious|redundant) comments/),
    level: "user",
    summary: "Do not add comments that only restate the code.",
  },
  {
    complaint: phrases(/(?:no|remove|drop|without|stop using|don't use) (?:the |all )?emojis?/),
    level: "user",
    summary: "Do not use emoji.",
  },
  {
    complaint: phrases(/(?:no|remove|drop|without|don't add) (?:the )?co-?author\w{0,2}(?:-by)?/),
    level: "user",
    summary: "Leave co-author lines out of commit messages.",
  },
  {
    complaint: phrases(
      /(?:don't|do not|stop|no) (?:add(?:ing)? )?(?:any )?(?:new|more|extra) (?:dependencies|packages|libraries)/,
    ),
    level: "project",
    summary: "Ask before adding a dependency.",
  },
];

const LOOK_BACK_CALLS = 6;
const RIVALS = [
  PACKAGE_MANAGERS,
  new Set(["pip", "pip3", "uv", "poetry", "pipenv", "conda"]),
  new Set(["docker", "podman"]),
  new Set(["jest", "vitest", "mocha"]),
  new Set(["git", "jj"]),
  new Set(["make", "just", "task"]),
];

function starter({ launch }: Step): string {
  return launch.split(" ")[0] ?? launch;
}

function areRivals(old: Step, now: Step): boolean {
  if (starter(old) === starter(now)) return false;
  return goalOf(old) === goalOf(now) || RIVALS.some((group) => group.has(starter(old)) && group.has(starter(now)));
}

/** The person named a program, and the agent then did with it what it had just done with another. In any language. */
function switchedProgram(prompt: Prompt, calls: readonly Call[]): Pick<Lesson, "summary" | "evidence"> | undefined {
  const end = (prompt.lastCall?.index ?? -1) + 1;
  const before = calls.slice(Math.max(0, end - LOOK_BACK_CALLS), end).flatMap(({ steps }) => steps);
  const named = new Set(prompt.words.split(/[^\w-]+/));
  for (const call of prompt.calls.slice(0, LOOK_BACK_CALLS)) {
    for (const now of call.verdict === "ok" ? call.steps : []) {
      const old = named.has(starter(now)) && before.findLast((step) => areRivals(step, now));
      const quote = old && prompt.sentences.find((one) => fold(one).includes(starter(now)));
      if (!old || !quote || before.some((step) => starter(step) === starter(now))) continue;
      const [from, to] = old.program === now.program ? [old.launch, now.launch] : [starter(old), starter(now)];
      const summary = sentence`Use ${code(to)}, not ${code(from)}, in this project.`;
      if (summary) return { summary, evidence: [said(prompt, quote), ...ran(call)] };
    }
  }
  return undefined;
}

/** Lessons from corrections that state no rule themselves. */
export function learnFromCorrections({ calls }: Stretch, corrections: readonly Prompt[], harvest: Harvest): void {
  const common: Pick<Lesson, "confidence" | "basis" | "tags"> = { confidence: "medium", basis: "correction", tags: [] };
  for (const prompt of corrections) {
    if (ONE_OFF.test(prompt.words)) continue;
    const switched = switchedProgram(prompt, calls);
    if (switched)
      harvest.keep({
        ...common,
        ...switched,
        level: "project",
        details: "The person corrected the agent, and the other program then worked.",
      });
    for (const { complaint, level, summary } of HABITS) {
      const quote = complaint.test(prompt.words) && prompt.sentences.find((one) => complaint.test(fold(one)));
      if (quote)
        harvest.keep({
          ...common,
          level,
          summary,
          details: "The person corrected the agent for this.",
          evidence: [said(prompt, quote)],
        });
    }
  }
}
