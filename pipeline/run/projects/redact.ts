import { createRedactor } from "../../sources/redact/index.ts";
import type { Brain } from "../../store/brain.ts";

/** A copy of a JSON value without the secrets in its texts. */
export function redactAll<Value>({ config }: Brain, value: Value): Value {
  const { redact } = createRedactor(config.redact);
  return JSON.parse(JSON.stringify(value), (_key, item) => (typeof item === "string" ? redact(item) : item));
}
