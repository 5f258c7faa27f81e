import type { Transcript } from "../transcript/transcript.ts";

/** These ids sort by the time at which they were made. */
const UUID_V7 = /^[0-9a-f]{8}-[0-9a-f]{4}-7/;

/** A copy is written in one go, and nobody types a prompt this quickly. */
const COPY_GAP_MS = 1000;

/** Finds the end of the history that a legacy fork copied from its parent. */
export class Inheritance {
  active = false;
  private readonly out: Transcript;
  private ownId = "";
  private hasOrderedTurns = false;
  private time = 0;

  constructor(out: Transcript) {
    this.out = out;
  }

  /** At a header with another id than the file's. */
  begin(ownId: string, parentId: string): void {
    if (this.out.steps.length > 0) return;
    this.active = true;
    this.ownId = ownId;
    this.time = this.out.source.clock.time;
    this.out.about.parent ??= { relation: "fork", thread: this.out.source.text.id(parentId) };
  }

  /** Call for each line, with the id of the turn that it starts, if any. */
  see(turnId: string | undefined): void {
    if (!this.active) return;
    const { time } = this.out.source.clock;
    if (turnId && UUID_V7.test(turnId) && UUID_V7.test(this.ownId)) {
      this.hasOrderedTurns = true;
      if (turnId > this.ownId) this.end();
    } else if (!this.hasOrderedTurns && time - this.time > COPY_GAP_MS) this.end();
    this.time = time;
  }

  end(): void {
    if (this.active && this.out.steps.length > 0) this.out.mark("fork");
    this.active = false;
  }
}
