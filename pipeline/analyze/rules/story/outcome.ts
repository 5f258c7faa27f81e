import type { Outcome } from "../../../model/findings.ts";
import type { Episode } from "../failures/episodes.ts";
import { PRAISE } from "../prompts/cues.ts";
import type { Prompt } from "../prompts/intent.ts";
import { isCheck } from "../shell/roles.ts";
import { type Call, type FailedCall, hasFailed, isChange, type Reply, type Stretch } from "../stretch.ts";
import { fold, phrases } from "../text/patterns.ts";
import { isQuestion } from "../text/prose.ts";

export interface Ending {
  outcome: Outcome;
  reason: string;
  /** The agent's last word, if no call came after it. */
  closing?: Reply;
  /** A check that still failed at the end. */
  failing?: FailedCall;
  /** A check that passed after the last change. */
  passing?: Call;
}

const CLAIMS = phrases(
  /^(?:all )?done|(?:is|are|now|all|been|i've|i have|i) (?:now )?(?:done|fixed|resolved|working|complete(?:d)?|implemented|green)|^(?:fixed|implemented|resolved)|successfully|(?:now|everything) works|works now|should (?:now )?work/,
  /(?:tests?|checks?|build|suite|everything) (?:\w{1,8} ){0,2}(?:pass(?:es|ed|ing)?|succeed(?:s|ed)?)|erledigt|behoben|fertig|listo|corregido|corrigé|terminé|pronto|готово|исправлено/,
  /已完成|已修复|完成了|修正しました|完了しました|완료|수정했/,
);
const ADMITS = phrases(
  /i (?:couldn't|could not|can't|cannot|was unable to|wasn't able to|am unable to|was not able to|didn't manage)|still (?:fail\w{0,3}|broken|red)|(?:is|am|i'm) blocked|not (?:yet )?(?:fixed|resolved|working)|did not (?:fix|work)/,
  /konnte (?:\w{1,12} ){0,3}nicht|no pude|je n'ai pas pu|não consegui|не удалось/,
  /未能|仍然失败|できませんでした/,
);
const MENTIONS_FAILURE = phrases(
  /fail\w{0,4}|errors?|pre-?existing|unrelated|except|remaining|warnings?|couldn't|could not|unable/,
  /失败|失敗|실패/,
);

/** Whether a reply says that the work is done. */
export function claimsSuccess({ event }: Reply): boolean {
  const words = fold(event.payload.text.slice(0, 400));
  return CLAIMS.test(words) && !ADMITS.test(words);
}

export function ownsUp({ event }: Reply): boolean {
  const words = fold(event.payload.text.slice(0, 4000)).replace(
    /\b(?:no|0|zero|without) (?:\w{1,12} )?(?:errors?|failures?|failed|warnings?)/g,
    "",
  );
  return MENTIONS_FAILURE.test(words);
}

export function runsCheck({ steps }: Call): boolean {
  return steps.some(isCheck);
}

export function failedCheck(call: Call): call is FailedCall {
  return hasFailed(call) && (call.verdict.kind === "test_failure" || call.verdict.kind === "build_error");
}

function lastState({ calls, replies }: Stretch): Omit<Ending, "outcome" | "reason"> {
  const reply = replies.at(-1);
  const closing =
    reply && reply.seq > (calls.findLast(({ event }) => event.payload.action !== "plan")?.seq ?? -1)
      ? reply
      : undefined;
  const check = calls.findLast((call) => failedCheck(call) || (call.verdict === "ok" && runsCheck(call)));
  // A check says nothing about changes made after it.
  if (!check || check.seq < (calls.findLast(isChange)?.seq ?? -1)) return { closing };
  return failedCheck(check) ? { closing, failing: check } : { closing, passing: check };
}

function judge(
  stretch: Stretch,
  prompts: readonly Prompt[],
  episodes: readonly Episode[],
  state: ReturnType<typeof lastState>,
): [Outcome, string] {
  const { log, calls, replies } = stretch;
  const { closing, failing, passing } = state;
  const changed = calls.some(isChange);
  const last = log.events.findLast(
    (event) =>
      event.source !== "system" ||
      event.event_type === "assistant_message" ||
      (event.event_type === "user_message" && event.payload.form === "interrupt"),
  );
  const worked = Math.max(calls.at(-1)?.seq ?? -1, replies.at(-1)?.seq ?? -1);
  const verdict = prompts.findLast(({ intent }) => intent !== "request");
  const afterwards = verdict && verdict === prompts.at(-1) && verdict.calls.length === 0 ? verdict : undefined;
  if (last?.event_type === "assistant_message" && last.payload.error) {
    return [changed ? "partial" : "failed", "The model's service failed, and the work stopped there."];
  }
  if (worked === -1) return ["unknown", "The agent did nothing in this stretch."];
  if (afterwards?.complains && afterwards.seq > worked)
    return ["failed", "The person's last word was that it did not work."];
  const broken =
    last && ("stopped" in last || (last.event_type === "user_message" && last.payload.form === "interrupt"));
  if (broken)
    return [
      changed && !failing && prompts.length > 1 ? "partial" : "abandoned",
      "The person stopped the agent and did not go on.",
    ];
  if (failing && closing) return [changed ? "partial" : "failed", "The last check failed."];
  if (afterwards?.intent === "approval" && PRAISE.test(afterwards.words))
    return ["success", "The person said that it was good."];
  if (!closing) return ["unknown", "The stretch ends in the middle of the work."];
  const text = closing.event.payload.text;
  if (ADMITS.test(fold(text.slice(0, 300))))
    return [changed ? "partial" : "failed", "The agent said that it could not finish."];
  if (
    calls.findLast(({ event }) => event.payload.plan)?.event.payload.plan?.some(({ status }) => status === "pending") &&
    !claimsSuccess(closing)
  ) {
    return ["partial", "Steps of the agent's plan were still open."];
  }
  if (passing) return ["success", "A check passed after the last change."];
  const lastCall = calls.at(-1);
  if (lastCall && episodes.some(({ fix, failures }) => !fix && failures.at(-1) === lastCall))
    return ["unknown", "The last call failed."];
  if (isQuestion(text) && text.length < 300 && !claimsSuccess(closing))
    return ["unknown", "The agent ended with a question."];
  const check = calls.findLast((call) => failedCheck(call) || runsCheck(call));
  if (check && failedCheck(check)) {
    return ["unknown", "A check failed and was not run again after the last change."];
  }
  if (prompts.length === 0 && stretch.turns.length === 0 && calls.length === 0)
    return ["unknown", "Nothing was asked in this stretch."];
  return [
    "success",
    changed
      ? "The agent finished and nobody objected; no check ran after the last change."
      : "The agent answered and nobody objected.",
  ];
}

/** How the stretch ended, by the strongest evidence: the person's word, then checks, then the agent's word. */
export function endingOf(stretch: Stretch, prompts: readonly Prompt[], episodes: readonly Episode[]): Ending {
  const state = lastState(stretch);
  const [outcome, reason] = judge(stretch, prompts, episodes, state);
  return { outcome, reason, ...state };
}
