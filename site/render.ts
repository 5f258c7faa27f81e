// The process that "pi-brain build" starts to write every page, and every file of data that needs the site's code.
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { deserialize } from "node:v8";
import { createApp } from "astro/app/entrypoint";
import { stableId } from "../pipeline/core/ids.ts";
import { SiteFiles } from "../pipeline/publish/formats/files.ts";
import { publishing } from "./data/db.ts";
import { formerPages } from "./data/former-pages.ts";
import { dataFiles, nodePages, type Page, pages } from "./routes.ts";
import { type Html, html } from "./view/html.ts";
import { href } from "./view/links.ts";

const app = createApp({ streaming: false });
const [placeFile = "", stampsFile = ""] = process.argv.slice(2);
const site = new SiteFiles(deserialize(readFileSync(placeFile)));
const settings = stableId(site.place.version, JSON.stringify({ ...publishing, builtAt: undefined }));

function fileOf(path: string): string {
  return path === "404/" ? "404.html" : `${path}index.html`;
}

function redirectPage(target: string): Html {
  return html`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="robots" content="noindex"><title>Moved</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'">
<meta http-equiv="refresh" content="0; url=${target}"><p>This page has <a href="${target}">moved</a>.</p></html>`;
}

async function writePage({ path, props, alsoAt = [], source }: Page): Promise<void> {
  const files = [path, ...alsoAt].map(fileOf);
  const key = source && stableId(settings, source);
  if (key && files.every((file) => site.keep(file, key) !== undefined)) return;
  const response = await app.render(new Request(`http://localhost${href(path)}`), { locals: props?.() ?? {} });
  if (!response.ok && path !== "404/") throw new Error(`The page /${path} failed.`);
  const content = new Uint8Array(await response.arrayBuffer());
  for (const file of files) {
    if (key) site.write(file, content, key);
    else site.update(file, content);
  }
}

for (const page of pages()) await writePage(page);
for (const [path, target] of formerPages()) {
  if (!site.files.has(fileOf(path))) site.update(fileOf(path), redirectPage(target).markup);
}
for (const [file, content] of dataFiles()) site.update(file, content);
// The stamps are there when the input ends.
await text(process.stdin);
for (const page of nodePages(deserialize(readFileSync(stampsFile)))) await writePage(page);
process.send?.(site.files);
