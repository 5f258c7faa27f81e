import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const USUAL_PLACES = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
];

/** Ubuntu's `chromium-browser` may be a script that only says to install a snap. */
function works(path: string): boolean {
  return existsSync(path) && (process.platform === "win32" || spawnSync(path, ["--version"]).status === 0);
}

function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return [process.env.PI_BRAIN_TEST_CHROMIUM ?? "", ...onPath, ...USUAL_PLACES, chromium.executablePath()].find(works);
}

/** The path of a Chromium for the browser tests. If there is none: the system's package as root, else Playwright's. */
export function ensureChromium(): string {
  const installs = [
    ...(process.getuid?.() === 0 ? ["apt-get update -qq && apt-get install -y -qq chromium"] : []),
    "playwright-core install chromium --no-shell",
  ];
  let found = findChromium();
  for (const command of installs) {
    if (found) break;
    console.error(`No Chromium found. Running: ${command}`);
    spawnSync(command, {
      shell: true,
      stdio: ["ignore", 2, 2],
      env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
    });
    found = findChromium();
  }
  if (!found)
    throw new Error("No Chromium could be installed. Install one, or set PI_BRAIN_TEST_CHROMIUM to its path.");
  return found;
}
