import type { Downloads, Exchanges, Reply, Schema } from "./messages.ts";

/** A worker with the database open. SQLite cannot be interrupted from outside, so to stop a query is to close this. */
export class Connection {
  readonly schema: Promise<Schema>;
  readonly #worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  readonly #ended = Promise.withResolvers<never>();

  constructor(downloads: Promise<Downloads>) {
    this.#worker.onerror = ({ message }): void => this.#ended.reject(new Error(message || "SQLite did not start."));
    this.schema = Promise.race([this.#ended.promise, downloads]).then((files) => this.#send("open", files));
    // Whoever asks next is told.
    this.schema.catch(() => {});
  }

  async #send<Kind extends keyof Exchanges>(
    kind: Kind,
    value: Exchanges[Kind]["request"],
  ): Promise<Exchanges[Kind]["reply"]> {
    const replied = new Promise<Reply>((resolve) => {
      this.#worker.onmessage = ({ data }): void => resolve(data);
    });
    this.#worker.postMessage({ kind, value });
    const reply = await Promise.race([this.#ended.promise, replied]);
    if ("error" in reply) throw new Error(reply.error);
    return reply.value as Exchanges[Kind]["reply"];
  }

  /** One at a time. */
  async ask<Kind extends "rows" | "csv">(kind: Kind, sql: string): Promise<Exchanges[Kind]["reply"]> {
    await this.schema;
    return this.#send(kind, sql);
  }

  close(): void {
    this.#worker.terminate();
    this.#ended.reject(new Error("Stopped."));
  }
}
