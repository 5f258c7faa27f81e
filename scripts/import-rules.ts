import { posix } from "node:path";
import ts from "typescript";

/** The folders of pipeline/, lowest rank first. A folder imports only from lower ranks. */
const RANKS: readonly (readonly string[])[] = [
  ["core"],
  ["calls", "redact", "prices"],
  ["projects", "former-ids"],
  ["sources", "store"],
  ["db"],
  ["llm"],
  ["analysis", "failures", "sessions", "triggers"],
  ["lessons", "links"],
  ["briefing", "reports", "publish"],
  ["run"],
  ["agents"],
  ["cli"],
];

/** All that the site may import from the pipeline. */
const FOR_THE_SITE = ["pipeline/core/", "pipeline/db/", "pipeline/publish/formats/"];

function folderOf(file: string): string {
  const [top = "", folder = ""] = file.split("/");
  return top === "pipeline" ? folder : top;
}

function rankOf(folder: string): number {
  return RANKS.findIndex((folders) => folders.includes(folder));
}

function importsOf(file: string, source: string): string[] {
  return ts
    .preProcessFile(source)
    .importedFiles.filter(({ fileName }) => fileName.startsWith("."))
    .map(({ fileName }) => posix.join(posix.dirname(file), fileName));
}

function isAllowed(file: string, target: string): boolean {
  const [from, to] = [folderOf(file), folderOf(target)];
  if (from === to) return true;
  if (from === "site") return FOR_THE_SITE.some((folder) => target.startsWith(folder));
  return rankOf(to) >= 0 && rankOf(to) < rankOf(from);
}

/** Each circle of imports once, as the files along it. Imports of types count. */
function circlesIn(imports: ReadonlyMap<string, readonly string[]>): string[][] {
  const circles: string[][] = [];
  const seen = new Set<string>();
  const visit = (file: string, path: string[]): void => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file]);
    if (seen.has(file)) return;
    seen.add(file);
    for (const target of new Set(imports.get(file))) visit(target, [...path, file]);
  };
  for (const file of imports.keys()) visit(file, []);
  return circles;
}

/** The imports, among these files and their texts, that go to the same or a higher rank, or in a circle. */
export function wrongImports(sources: ReadonlyMap<string, string>): string[] {
  const imports = new Map([...sources].map(([file, source]) => [file, importsOf(file, source)]));
  const misranked = [...imports].flatMap(([file, targets]) =>
    targets
      .filter((target) => !isAllowed(file, target))
      .map((target) => `${file} imports ${target}: ${folderOf(file)} may not import ${folderOf(target)}`),
  );
  return [...misranked, ...circlesIn(imports).map((circle) => `A circle of imports: ${circle.join(" → ")}`)];
}
