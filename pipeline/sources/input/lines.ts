import { LIMITS } from "../limits.ts";

export interface Line {
  /** From 1. */
  number: number;
  /** Missing when the line is over the limit. */
  bytes: Buffer | undefined;
  /** The file ends without a line feed here, so its writer may not be done. */
  unfinished: boolean;
}

/** Splits on LF alone: U+2028 and U+2029 are legal inside JSON strings. Empty lines are counted but not returned. */
export class LineSplitter {
  private number = 0;
  private parts: Buffer[] = [];
  private size = 0;

  *split(chunk: Buffer): Generator<Line> {
    let start = 0;
    for (let end = chunk.indexOf(0x0a); end !== -1; end = chunk.indexOf(0x0a, start)) {
      this.number++;
      if (end > start || this.size > 0) yield this.take(chunk.subarray(start, end), false);
      start = end + 1;
    }
    if (start < chunk.length) this.hold(chunk.subarray(start));
  }

  end(): Line | undefined {
    this.number++;
    return this.size > 0 ? this.take(Buffer.alloc(0), true) : undefined;
  }

  private hold(part: Buffer): void {
    this.size += part.length;
    if (this.size <= LIMITS.lineBytes) this.parts.push(part);
    else this.parts = [];
  }

  private take(last: Buffer, unfinished: boolean): Line {
    if (this.size === 0) return { number: this.number, bytes: last, unfinished };
    this.hold(last);
    const bytes = this.size <= LIMITS.lineBytes ? Buffer.concat(this.parts) : undefined;
    this.parts = [];
    this.size = 0;
    return { number: this.number, bytes, unfinished };
  }
}
