import type { z } from "zod";
import { ANALYZER_MARKER } from "../../model/markers.ts";
import type { Call } from "./backends/backend.ts";
import { portableSchema } from "./json.ts";

export interface Question<Value> {
  system: string;
  prompt: string;
  /** An object with every field required and no unions other than null, which every service accepts. */
  schema: z.ZodType<Value>;
  /** Hears of each request that is made. */
  log?: (line: string) => void;
}

/** What is sent for a question. */
export function callFor({ system, prompt, schema }: Question<unknown>): Omit<Call, "allowance"> {
  const portable = portableSchema(schema);
  const form = `Answer with one JSON object that fits this JSON Schema, and nothing else:\n${JSON.stringify(portable)}`;
  return {
    system: `${system.trim()}\n\n${form}`,
    prompt: prompt.startsWith(ANALYZER_MARKER) ? prompt : `${ANALYZER_MARKER}\n${prompt}`,
    schema: portable,
  };
}

/** All that is billed as input. A service that enforces the schema counts it once more. */
export function billedText({ system, prompt, schema }: Omit<Call, "allowance">): string {
  return system + prompt + JSON.stringify(schema);
}
