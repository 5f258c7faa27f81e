// Plain JavaScript that Node 20 can run: it finds the Node that the rest needs.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * @param {string} version
 * @returns {boolean}
 */
export function isRecent(version) {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  return major >= 24 || (major === 22 && minor >= 23);
}

/**
 * Where a fetched Node is kept: with the package, or for a package that cannot be written to, in the user's cache.
 * @returns {string[]}
 */
function cacheFolders() {
  const own = fileURLToPath(new URL("../.cache/node", import.meta.url));
  return [own, join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "pi-brain", "node")];
}

/**
 * `PI_BRAIN_NODE`, or a Node that was fetched earlier.
 * @returns {string | undefined}
 */
export function knownNode() {
  if (process.env.PI_BRAIN_NODE) return process.env.PI_BRAIN_NODE;
  return cacheFolders()
    .filter((folder) => existsSync(join(folder, "current")))
    .map((folder) => join(folder, readFileSync(join(folder, "current"), "utf8")))
    .find((node) => existsSync(node));
}

/**
 * Runs this program again under a recent Node, and gives its exit code.
 * @returns {Promise<number>}
 */
export async function relaunch() {
  const { spawn } = await import("node:child_process");
  const { constants } = await import("node:os");
  /** @type {(cause: string) => number} */
  const fail = (cause) => {
    console.error(`pi-brain: ${cause}\nInstall Node 22.23 or later, or set PI_BRAIN_NODE to the path of one.`);
    return 1;
  };
  if (process.env.PI_BRAIN_RELAUNCHED_BY === String(process.ppid)) {
    return fail(`${process.execPath} is Node ${process.versions.node}, which is too old.`);
  }
  const node = knownNode() ?? (await import("./fetch-node.mjs")).fetchNode(cacheFolders());
  if (!node) return fail(`this is Node ${process.versions.node}, and a recent one could not be fetched.`);

  const env = { ...process.env, PI_BRAIN_RELAUNCHED_BY: String(process.pid) };
  const child = spawn(node, process.argv.slice(1), { stdio: "inherit", env });
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => child.kill(signal));
  }
  return new Promise((resolve) => {
    child.on("error", (error) => resolve(fail(`${node} cannot be run: ${error.message}`)));
    child.on("exit", (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  });
}
