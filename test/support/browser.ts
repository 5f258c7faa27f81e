import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, extname, join } from "node:path";
import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".xml": "application/xml",
};

/** PI_BRAIN_TEST_CHROMIUM, else one on the PATH, else the one that Playwright has installed. */
export function findChromium(): string {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((dir) => NAMES.map((name) => join(dir, name)));
  const found = process.env.PI_BRAIN_TEST_CHROMIUM || [...onPath, chromium.executablePath()].find(existsSync);
  if (!found) throw new Error("No Chromium was found. Install one, or set PI_BRAIN_TEST_CHROMIUM to its path.");
  return found;
}

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: findChromium() });
}

/** The file that a static host would send for a path, if any. */
export function fileAt({ out, base }: { out: string; base: string }, pathname: string): string | undefined {
  if (!pathname.startsWith(base)) return undefined;
  const file = join(out, decodeURIComponent(pathname.slice(base.length)), pathname.endsWith("/") ? "index.html" : "");
  return statSync(file, { throwIfNoEntry: false })?.isFile() ? file : undefined;
}

export interface Host {
  /** Ends with the base path. */
  url: string;
  close(): void;
}

/** Serves a built site on loopback as GitHub Pages would: plain files, and nothing outside the base path. */
export async function hostSite(site: { out: string; base: string }): Promise<Host> {
  const server = createServer((request, response) => {
    const found = fileAt(site, new URL(request.url ?? "/", "http://localhost").pathname);
    const file = found ?? join(site.out, "404.html");
    response.writeHead(found ? 200 : 404, { "content-type": TYPES[extname(file)] ?? "application/octet-stream" });
    response.end(readFileSync(file));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${site.base}`,
    close: () => server.close().closeAllConnections(),
  };
}

export interface Visit {
  page: Page;
  /** Console errors, exceptions, dialogs, failed responses and requests to other hosts, as they happen. */
  problems: string[];
  /** The path of every request. */
  requests: string[];
}

/** Opens a page in a new context. A request to another host is recorded and never sent. */
export async function visit(browser: Browser, url: string, options: BrowserContextOptions = {}): Promise<Visit> {
  const page = await browser.newPage(options);
  const [problems, requests]: [string[], string[]] = [[], []];
  const { origin } = new URL(url);
  await page.route(
    (target) => target.origin !== origin,
    (route) => {
      problems.push(`foreign request: ${route.request().url()}`);
      return route.abort();
    },
  );
  page.on("request", (request) => requests.push(new URL(request.url()).pathname));
  page.on(
    "response",
    (response) => response.status() >= 400 && problems.push(`${response.status()}: ${response.url()}`),
  );
  page.on("console", (message) => message.type() === "error" && problems.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => problems.push(`exception: ${error.message}`));
  page.on("dialog", (dialog) => {
    problems.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  await page.goto(url);
  return { page, problems, requests };
}

/** Axe's serious and critical findings on the page as it stands. */
export async function axeFindings(page: Page): Promise<string[]> {
  await page.evaluate(axe.source);
  // With `preload`, axe fetches the style sheets itself.
  const { violations } = await page.evaluate<axe.AxeResults>(
    "axe.run({ preload: false, resultTypes: ['violations'] })",
  );
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0]?.html.slice(0, 200)} ${nodes[0]?.failureSummary}`);
}
