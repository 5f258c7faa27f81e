import type { AnalyzerConfig } from "../../../model/config/analyzer.ts";
import type { Failure } from "../failure.ts";

export interface Call {
  system: string;
  prompt: string;
  /** A JSON Schema. `system` states it too, for the back ends that cannot enforce it. */
  schema: Record<string, unknown>;
  /** The dollars set aside for this call. */
  allowance: number;
}

/** `input` leaves out cached tokens. `cost` is the back end's own figure, in dollars. */
export interface CallUsage {
  input: number;
  output: number;
  cache_read: number;
  cache_write: number;
  cost?: number | undefined;
}

export type Reply = ({ text: string } | { failure: Failure }) & { usage?: CallUsage | undefined };

/** Makes one request and never repeats it: retries are counted against the caps, so they belong to the caller. */
export type Backend = (call: Call) => Promise<Reply>;

export interface BackendSetting {
  config: AnalyzerConfig;
  env: NodeJS.ProcessEnv;
  home: string;
  brainDir: string;
}
