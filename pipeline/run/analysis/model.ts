import { whyNotHere } from "../../analyze/llm/backends/access.ts";
import type { BudgetedModel } from "../../analyze/llm/budgeted-model.ts";
import type { Brain } from "../../store/brain.ts";
import type { RunContext } from "../context.ts";

export type { Answer, BudgetedModel } from "../../analyze/llm/budgeted-model.ts";

const models = new WeakMap<RunContext, Promise<BudgetedModel>>();

/**
 * The configured model. All who ask with the same context share it, and so share its caps.
 * Undefined when none is configured, or when this machine lacks the key or leaves the calls to CI.
 */
export async function modelFor({ dir, config }: Brain, context: RunContext): Promise<BudgetedModel | undefined> {
  const { backend } = config.analyzer;
  if (!backend || whyNotHere(config.analyzer, context.env)) return undefined;
  const setting = { env: context.env, home: context.home, brainDir: dir };
  const model =
    models.get(context) ??
    import("../../analyze/llm/open.ts").then(({ openModel }) => openModel(backend, config, setting, context.now()));
  models.set(context, model);
  return model;
}
