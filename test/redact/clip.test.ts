import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { drawing, IN_CONTEXT, leak, redactor, TOKENS } from "./secrets.ts";

const MARK = /\[redacted:[a-z0-9-]+\]/g;
const planted = fc
  .tuple(fc.constantFrom(...TOKENS, ...IN_CONTEXT), fc.integer())
  .map(([[, make], seed]) => make(drawing(seed)));
const filler = fc
  .tuple(fc.constantFrom("some words. ", "a line.\n", "😀 日本語 ", "\n"), fc.integer({ min: 0, max: 2500 }))
  .map(([unit, length]) => unit.repeat(Math.ceil(length / unit.length)));

test("no planted secret survives, wherever it stands relative to the cuts and the margins", async () => {
  // Each cut is placed by its distance from the secret, so that most runs land in it or a margin away from it.
  const distance = fc.oneof(fc.integer({ min: -700, max: 700 }), fc.integer({ min: -20, max: 120 }), fc.nat(7000));
  const property = fc.property(
    planted,
    filler,
    filler,
    distance,
    distance,
    fc.nat(2),
    (secret, before, after, a, b, ends) => {
      const text = `${before}${secret.text} ${after}`;
      const room = {
        head: ends === 1 ? 10 : Math.max(0, before.length + a),
        tail: ends === 2 ? 10 : Math.max(0, after.length + b),
      };
      const subject = redactor();
      const output = subject.clip(text, room);
      expect(leak(output, secret)).toBeUndefined();
      expect(output).toBe(redactor().clip(redactor().redact(text), room));
      expect(output.length).toBeLessThanOrEqual(room.head + room.tail + 1);
      expect(output.isWellFormed()).toBe(true);
      expect(output.replace(MARK, "")).not.toMatch(/\[r|redacted|:[a-z-]+\]/);
      expect(Object.values(subject.counts).reduce((sum, n) => sum + n, 0)).toBe(output.match(MARK)?.length ?? 0);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 4000 });
});

test("redacting twice changes nothing and counts nothing", async () => {
  const glue = fc.constantFrom(
    ..."password token = : \" ' \\n \n @ :// Bearer [ ] … -p a1 Cookie: \x1b[0m".split(" "),
    " ",
  );
  const piece = fc.oneof(
    planted.map(({ text }) => text.slice(0, 300)),
    glue,
    glue,
    fc.string(),
  );
  const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
    const once = redactor().redact(pieces.join(""));
    const again = redactor();
    expect(again.redact(once)).toBe(once);
    expect(again.counts).toEqual({});
  });
  await fc.assert(property, { seed: 2, numRuns: 4000 });
});

test("keeps both ends, and counts only the marks it returns", () => {
  const subject = redactor();
  const token = () => `ghp_${drawing(3)(36)}`;
  const text = `${token()} starts. ${"-".repeat(50)} ${token()} ${"-".repeat(50)} It ends.`;
  expect(subject.clip(text, { head: 25, tail: 8 })).toBe("[redacted:github] starts.…It ends.");
  expect(subject.clip(text, { head: 10, tail: 0 })).toBe("…");
  expect(subject.counts).toEqual({ github: 1 });
});

test("a clipped text does not keep its source in memory", () => {
  setFlagsFromString("--expose-gc");
  const used = () => {
    runInNewContext("gc")();
    return process.memoryUsage().heapUsed;
  };
  const { clip } = redactor();
  const start = used();
  const kept = Array.from({ length: 40 }, (_, n) => {
    const source = `line ${n}\n`.repeat(500_000);
    return [clip(source, { head: 100, tail: n % 2 ? 100 : 0 }), clip(source.slice(0, 50), { head: 100, tail: 0 })];
  });
  expect(used() - start).toBeLessThan(20e6);
  expect(kept[0]?.[0]).toHaveLength(101);
});
