import { type Fields, fieldsOf, idOf, numberOf, textOf } from "../input/json.ts";
import { LIMITS } from "../limits.ts";
import type { Cleaner } from "../transcript/cleaner.ts";
import { type PlanStep, planStatus, type Request, requestOf } from "../transcript/tools.ts";

const TIMERS = new Set(["ScheduleWakeup", "CronCreate", "Monitor", "RemoteTrigger"]);

/** Reads Claude Code's calls. TaskCreate and TaskUpdate send changes only, so the whole task list is kept here. */
export class Requests {
  private readonly text: Cleaner;
  /** A new task is filed under its call's id until the result gives its number. */
  private tasks = new Map<string, PlanStep>();

  constructor(text: Cleaner) {
    this.text = text;
  }

  read(callId: string, name: string, input: Fields): Request {
    const request = requestOf(name, input);
    if (TIMERS.has(name)) {
      const reason = textOf(input.reason) ?? textOf(input.description) ?? textOf(input.prompt);
      return { ...request, timer: { seconds: numberOf(input.delaySeconds), reason } };
    }
    if (name === "TaskCreate") this.change(`call ${callId}`, input);
    else if (name === "TaskUpdate") this.change(idOf(input.taskId) ?? "", input);
    else return request;
    return { ...request, plan: [...this.tasks.values()] };
  }

  /** Takes note of the result of a TaskCreate. */
  created(callId: string, result: string, record: Fields): void {
    const number = idOf(fieldsOf(fieldsOf(record.toolUseResult).task).id) ?? /^Task #(\d{1,9})/.exec(result)?.[1];
    const filed = `call ${callId}`;
    if (number) this.tasks = new Map([...this.tasks].map(([id, task]) => [id === filed ? number : id, task]));
    else this.tasks.delete(filed);
  }

  private change(id: string, input: Fields): void {
    const known = this.tasks.get(id);
    const subject = textOf(input.subject);
    const step = subject ? this.text.label(subject) : known?.step;
    if (input.status === "deleted") this.tasks.delete(id);
    else if (step) this.tasks.set(id, { step, status: planStatus(input.status ?? known?.status) });
    const [oldest = ""] = this.tasks.keys();
    if (this.tasks.size > LIMITS.planSteps) this.tasks.delete(oldest);
  }
}
