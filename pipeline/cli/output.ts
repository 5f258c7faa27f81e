import { figure } from "../model/words.ts";
import { printable, printableJson } from "../render/terminal.ts";

/** Progress shows only once work has taken this long, and in a log only this often. */
const QUIET_MS = 700;
const LOG_EVERY_MS = 5000;

/** Results go to standard output; progress and warnings go to standard error. */
export class Output {
  readonly json: boolean;
  #nextProgressAt = performance.now() + QUIET_MS;
  #progressShown = false;

  constructor(json: boolean) {
    this.json = json;
  }

  #clearProgress(): void {
    if (this.#progressShown) process.stderr.write("\r\x1b[K");
    this.#progressShown = false;
  }

  /** Prints `value` under --json, and otherwise the text. */
  result(value: unknown, text: string | readonly string[]): void {
    this.#clearProgress();
    const shown = this.json ? printableJson(value) : printable([text].flat().join("\n"));
    if (shown !== "") process.stdout.write(`${shown}\n`);
  }

  say(message: string): void {
    this.#clearProgress();
    process.stderr.write(`${printable(message)}\n`);
  }

  progress(label: string, done: number, total: number): void {
    if (performance.now() < this.#nextProgressAt) return;
    const text = `${label} ${figure(done)} of ${figure(total)}`;
    this.#progressShown = process.stderr.isTTY === true;
    process.stderr.write(this.#progressShown ? `\r${text}\x1b[K` : `${text}\n`);
    this.#nextProgressAt = performance.now() + (this.#progressShown ? 100 : LOG_EVERY_MS);
  }
}
