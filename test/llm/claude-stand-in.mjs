// Behaves as `claude -p` is documented to. It writes what it was given to $SEEN, and prints the fields of $RESULT.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";

const flags = ["safe-mode", "strict-mcp-config", "no-session-persistence"];
const texts = [
  "tools",
  "disallowedTools",
  "system-prompt-file",
  "model",
  "output-format",
  "json-schema",
  "max-budget-usd",
];
const { values } = parseArgs({
  options: {
    print: { type: "boolean", short: "p" },
    ...Object.fromEntries(flags.map((name) => [name, { type: "boolean" }])),
    ...Object.fromEntries(texts.map((name) => [name, { type: "string" }])),
  },
});

const seen = {
  ...values,
  system: readFileSync(values["system-prompt-file"], "utf8"),
  prompt: readFileSync(0, "utf8"),
  folder: process.cwd(),
  files: readdirSync("."),
  internal: process.env.PI_BRAIN_INTERNAL,
};
writeFileSync(process.env.SEEN, JSON.stringify(seen));

const usage = { input_tokens: 20, output_tokens: 7, cache_read_input_tokens: 300, cache_creation_input_tokens: 0 };
const success = { type: "result", subtype: "success", is_error: false, result: "", total_cost_usd: 0.0123, usage };
const result = { ...success, ...JSON.parse(process.env.RESULT) };
console.log(JSON.stringify(result));
process.exitCode = result.is_error ? 1 : 0;
