import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { setImmediate as breathe } from "node:timers/promises";
import { isZstd, unpack } from "./zstd.ts";

const CHUNK_BYTES = 512 * 1024;

type Chunks = AsyncIterable<Buffer>;

/** A stream would take a whole chunk of memory, twice, and several turns of the thread pool for even the smallest file. */
async function* storedChunks(path: string): AsyncGenerator<Buffer> {
  const file = openSync(path, "r");
  try {
    for (let left = fstatSync(file).size; left > 0; ) {
      const chunk = Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES));
      const length = readSync(file, chunk);
      if (length === 0) return;
      yield chunk.subarray(0, length);
      left -= length;
      // Lets Ctrl-C and the progress line through.
      if (left > 0) await breathe();
    }
  } finally {
    closeSync(file);
  }
}

/** Shows the first chunk to `choose`, which may put a converter in front of the rest. */
async function* convert(chunks: Chunks, choose: (start: Buffer, all: Chunks) => Chunks): AsyncGenerator<Buffer> {
  const iterator = chunks[Symbol.asyncIterator]();
  try {
    const first = await iterator.next();
    if (first.done) return;
    const all = async function* (): AsyncGenerator<Buffer> {
      yield first.value;
      yield* { [Symbol.asyncIterator]: (): AsyncIterator<Buffer> => iterator };
    };
    yield* choose(first.value, all());
  } finally {
    await iterator.return?.();
  }
}

/** JSON opens with two ASCII characters, so UTF-16 shows even without a byte-order mark. */
function utf16Of([a, b, c, d]: Buffer): string | undefined {
  if ((a === 0xff && b === 0xfe && c) || (a && b === 0 && c && d === 0)) return "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return "utf-16be";
  return undefined;
}

async function* transcode(chunks: Chunks, encoding: string): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

/** A file's content as UTF-8. Zstandard and UTF-16 are told by their first bytes, not by the file's name. */
export function readBytes(path: string): Chunks {
  const plain = convert(storedChunks(path), (start, all) => (isZstd(start) ? unpack(path, CHUNK_BYTES) : all));
  return convert(plain, (start, all) => {
    const encoding = utf16Of(start);
    return encoding ? transcode(all, encoding) : all;
  });
}
