import wasm from "sql.js/dist/sql-wasm-browser.wasm?url";
import { SLIM_DATABASE } from "../../../pipeline/db/publish/edition.ts";
import { href } from "../../view/links.ts";
import type { Downloads } from "./messages.ts";

async function fetchBytes(url: string, cache: RequestCache): Promise<ArrayBuffer> {
  const response = await fetch(url, { cache });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.arrayBuffer();
}

async function unpack(bytes: ArrayBuffer): Promise<Uint8Array> {
  // Some hosts send a .gz file as an encoding, and the browser has unpacked it already.
  if (new Uint8Array(bytes)[0] !== 0x1f) return new Uint8Array(bytes);
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(unpacked).arrayBuffer());
}

export async function download(): Promise<Downloads> {
  const [sqlite, database] = await Promise.all([
    fetchBytes(wasm, "default"),
    fetchBytes(href(SLIM_DATABASE), "no-cache").then(unpack),
  ]);
  return { sqlite, database };
}
