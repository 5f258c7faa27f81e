import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";

const WINDOWS = process.platform === "win32";

/**
 * @typedef {object} Way
 * @property {string} name
 * @property {string} program
 * @property {string[]} args Run in a new folder; `downloads` there is removed afterwards.
 * @property {string} node Where the program then is, in that folder.
 */

/** @returns {Way[]} */
function ways() {
  const platform = `${WINDOWS ? "win" : process.platform}-${process.arch}`;
  const name = platform === "darwin-arm64" ? `node-bin-${platform}` : `node-${platform}`;
  return [
    {
      name: "conda-forge",
      program: "micromamba",
      args: "create --yes --quiet -r ./downloads -p ./env --override-channels -c conda-forge nodejs=24".split(" "),
      node: WINDOWS ? "env/node.exe" : "env/bin/node",
    },
    {
      name: "npm",
      program: "npm",
      args: `install --prefix . --global=false --cache downloads --ignore-scripts --no-update-notifier --loglevel error ${name}@24`.split(
        " ",
      ),
      node: `node_modules/${name}/bin/node${WINDOWS ? ".exe" : ""}`,
    },
  ];
}

/**
 * micromamba lists each environment in the home folder, so it gets a throwaway home, and the user's settings.
 * @param {string} downloads
 * @returns {NodeJS.ProcessEnv}
 */
function condaEnvironment(downloads) {
  const CONDARC = [".mambarc", ".condarc"].map((name) => join(homedir(), name)).find((file) => existsSync(file));
  return { CONDARC, ...process.env, HOME: downloads, CONDA_PKGS_DIRS: downloads };
}

/**
 * A new folder in the first cache that can be written to. Each fetch has its own, so two at once do no harm.
 * @param {string[]} caches
 * @returns {{ cache: string, folder: string } | undefined}
 */
function newFolder(caches) {
  for (const cache of caches) {
    try {
      mkdirSync(cache, { recursive: true });
      return { cache, folder: mkdtempSync(join(cache, "24-")) };
    } catch {
      // Try the next.
    }
  }
  return undefined;
}

/**
 * Fetches Node 24 and gives its path.
 * @param {string[]} caches
 * @returns {string | undefined}
 */
export function fetchNode(caches) {
  for (const { name, program, args, node } of ways()) {
    if (spawnSync(program, ["--version"], { shell: WINDOWS }).status !== 0) continue;
    const place = newFolder(caches);
    if (!place) return undefined;
    const { cache, folder } = place;
    console.error(
      `pi-brain needs Node 22.23 or later. Fetching Node 24 from ${name} into ${cache}; this happens once.`,
    );
    const env = program === "npm" ? process.env : condaEnvironment(join(folder, "downloads"));
    const { status } = spawnSync(program, args, { cwd: folder, env, shell: WINDOWS, stdio: ["ignore", "ignore", 2] });
    rmSync(join(folder, "downloads"), { recursive: true, force: true });
    const path = join(folder, node);
    if (status === 0 && spawnSync(path, ["--version"]).status === 0) {
      writeFileSync(join(folder, "current"), relative(cache, path));
      renameSync(join(folder, "current"), join(cache, "current"));
      return path;
    }
    rmSync(folder, { recursive: true, force: true });
  }
  return undefined;
}
