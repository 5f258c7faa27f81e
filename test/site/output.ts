import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { gunzipSync } from "node:zlib";
import { parseHTML } from "linkedom";
import { contentHash } from "../../pipeline/core/ids.ts";
import { headFile } from "../../site/view/session/types.ts";
import { fileAt } from "../support/browser.ts";

/** Every file below a folder, hidden ones too, by its relative path. */
export function filesIn(out: string): string[] {
  return readdirSync(out, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(out, join(entry.parentPath, entry.name)).replaceAll("\\", "/"))
    .sort();
}

/** The planted words in any name or byte of a site, also inside compressed files. */
export function plantedIn(out: string): string[] {
  const found = filesIn(out).flatMap((file) => {
    const bytes = readFileSync(join(out, file));
    const content = bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes;
    return `${file} ${content.toString("latin1")}`.toLowerCase().match(/qzq[a-z]+?qz/g) ?? [];
  });
  return [...new Set(found.map((word) => word.slice(3, -2)))].sort();
}

export function documentAt(out: string, path: string) {
  return parseHTML(readFileSync(join(out, path, path.endsWith(".html") ? "" : "index.html"), "utf8")).document;
}

/** The links, scripts and styles of all pages that lead to no file, element or event. */
export function brokenLinks(site: { out: string; base: string }): string[] {
  const targets = new Map<string, string>();
  for (const file of filesIn(site.out).filter((name) => name.endsWith(".html"))) {
    for (const element of documentAt(site.out, file).querySelectorAll("[href], [src], [action]")) {
      const address = ["href", "src", "action"].map((name) => element.getAttribute(name)).find(Boolean) as string;
      targets.set(new URL(address, `http://site${site.base}${file}`).href, file);
    }
  }
  const leadsSomewhere = ({ origin, pathname, hash, searchParams }: URL) => {
    const file = origin === "http://site" && fileAt(site, pathname);
    if (!file) return false;
    if (!/\/(?:activity|sessions\/view)\/$/.test(pathname))
      return !hash || readFileSync(file, "utf8").includes(`id="${hash.slice(1)}"`);
    const id = searchParams.get("id");
    if (id !== null && !hash) {
      const heads = fileAt(site, `${site.base}data/sessions/${headFile(id)}.json`);
      return heads && JSON.parse(readFileSync(heads, "utf8")).some((head) => head.id === id);
    }
    const log = fileAt(site, `${site.base}data/activity/${searchParams.get("node")}.json`);
    if (!log) return false;
    const { events, leftOut } = JSON.parse(readFileSync(log, "utf8"));
    return !hash || leftOut || events.some(({ seq }) => `#e${seq}` === hash);
  };
  return [...targets].filter(([url]) => !leadsSomewhere(new URL(url))).map(([url, file]) => `${file}: ${url}`);
}

/** Each file of a site, with the hash of its content. */
export function hashesIn(out: string): [file: string, hash: string][] {
  return filesIn(out).map((file) => [file, contentHash(readFileSync(join(out, file)))]);
}
