import { InvalidArgumentError, Option } from "commander";
import type { CurrentSite } from "../run/serve/current.ts";
import type { Serving } from "../run/serve/index.ts";
import { DEFAULT_PORT } from "../run/serve/server.ts";

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Give a port from 1 to 65535, or 0 for any free one.");
}

export function portOption(): Option {
  const help = `the port (default: ${DEFAULT_PORT}, or another if that is taken)`;
  return new Option("--port <number>", help).argParser(parsePort);
}

export function siteLines({ out, narrowed_by }: CurrentSite): string[] {
  const narrowed = `It is built as last time, with ${narrowed_by.join(" ")}. "pi-brain build" makes the usual one.`;
  return [`Site: ${out}`, ...(narrowed_by.length > 0 ? [narrowed] : [])];
}

export function servingLine({ url }: Serving): string {
  return `Serving at ${url} for this machine only. Ctrl-C stops.`;
}

/** Serves until Ctrl-C, and lets work that is under way finish. A second Ctrl-C does not wait. */
export async function untilInterrupted(serving: Serving): Promise<void> {
  const signals = ["SIGINT", "SIGTERM"] as const;
  const { promise, resolve } = Promise.withResolvers<unknown>();
  for (const signal of signals) process.on(signal, resolve);
  await promise;
  // The launcher passes on the signal that the terminal has sent to both, so one key press arrives twice.
  setTimeout(() => {
    for (const signal of signals) process.off(signal, resolve);
  }, 200).unref();
  await serving.stop();
}
