import { realpath, stat } from "node:fs/promises";
import { join, relative, sep } from "node:path";

/** No way up, no dotfile, and nothing that Windows takes for a separator, a drive or a stream. */
function isPlain(name: string): boolean {
  return /^[^./\\:\0][^/\\:\0]*$/.test(name);
}

/**
 * The file of the site for a path below its base, as it stands in an address. "folder" means that the path lacks its
 * final slash. Links are followed first, so one that leads out of the site or to a dotfile gives nothing.
 */
export async function locate(site: string, path: string): Promise<{ file: string } | "folder" | undefined> {
  try {
    const names = path
      .replace(/(?<=^|\/)$/, "index.html")
      .split("/")
      .map(decodeURIComponent);
    if (!names.every(isPlain)) return undefined;
    const root = await realpath(site);
    const file = await realpath(join(root, ...names));
    if (!relative(root, file).split(sep).every(isPlain)) return undefined;
    const stats = await stat(file);
    if (stats.isFile()) return { file };
    return stats.isDirectory() && names.at(-1) !== "index.html" ? "folder" : undefined;
  } catch {
    // The path is malformed, or nothing is there.
    return undefined;
  }
}
