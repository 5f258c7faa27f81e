import type { BACKENDS } from "../../model/config/analyzer.ts";
import type { Config } from "../../model/config/schema.ts";
import { createRedactor } from "../../sources/redact/index.ts";
import { apiKey } from "./backends/access.ts";
import type { BackendSetting } from "./backends/backend.ts";
import { loadBackend } from "./backends/index.ts";
import { BudgetedModel } from "./budgeted-model.ts";
import { loadTariff } from "./tariff.ts";

/** Local servers take any word as a key, and removing "none" from every reply would do harm. */
const SHORTEST_REAL_KEY = 12;

export async function openModel(
  name: (typeof BACKENDS)[number],
  config: Config,
  setting: Omit<BackendSetting, "config">,
  now: Date,
): Promise<BudgetedModel> {
  const { analyzer } = config;
  const redactor = createRedactor(config.redact);
  const key = apiKey(analyzer, setting.env) ?? "";
  // Some services repeat a rejected key in their error, and it need not look like a secret.
  const withoutKey = (text: string): string =>
    key.length < SHORTEST_REAL_KEY ? text : text.replaceAll(key, "[redacted:api-key]");
  const [backend, tariff] = await Promise.all([
    loadBackend(name, { ...setting, config: analyzer }),
    loadTariff(config, now),
  ]);
  const scrub = (text: string): string => redactor.redact(withoutKey(text.toWellFormed().replaceAll("\0", "")));
  return new BudgetedModel({ config: analyzer, backend, tariff, scrub });
}
