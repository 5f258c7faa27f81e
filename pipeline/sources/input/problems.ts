import type { Problem } from "../../model/errors.ts";
import { LIMITS } from "../limits.ts";

/** What was passed over in one file, kept to a length that a person will read. */
export class ProblemLog {
  unknownRecords = 0;
  private readonly file: string;
  private readonly lines: Problem[] = [];
  private readonly whole: Problem[] = [];
  private readonly unknown = new Map<string, { line: number; count: number }>();
  private unlisted = 0;

  constructor(file: string) {
    this.file = file;
  }

  inLine(line: number, reason: string): void {
    if (this.lines.length < LIMITS.problemsInFile) this.lines.push({ file: this.file, line, reason });
    else this.unlisted++;
  }

  inFile(reason: string): void {
    this.whole.push({ file: this.file, reason });
  }

  unknownType(line: number, type: string): void {
    this.unknownRecords++;
    const known = this.unknown.get(type);
    if (known) known.count++;
    else if (this.unknown.size < LIMITS.problemsInFile) this.unknown.set(type, { line, count: 1 });
    else this.unlisted++;
  }

  list(): Problem[] {
    const { file } = this;
    const unknown = [...this.unknown].map(([type, { line, count }]) => ({
      file,
      line,
      reason: `skipped ${count} ${count === 1 ? "record" : "records"} of the unknown type ${JSON.stringify(type)}`,
    }));
    const more = this.unlisted > 0 ? [{ file, reason: `${this.unlisted} more lines have problems` }] : [];
    return [...[...this.lines, ...unknown].sort((a, b) => (a.line ?? 0) - (b.line ?? 0)), ...more, ...this.whole];
  }
}
