import { posix } from "node:path";
import ts from "typescript";

const STAGES = ["sources", "segment", "analyze", "insights", "render", "store", "db"];

/** What each layer may import besides itself. */
const ALLOWED: Record<string, readonly string[]> = {
  cli: ["agents", "run", ...STAGES, "model"],
  agents: ["run", ...STAGES, "model"],
  run: [...STAGES, "model"],
  ...Object.fromEntries(STAGES.map((stage) => [stage, [...STAGES, "model"]])),
  model: [],
  site: ["db", "model"],
};

function layerOf(file: string): string {
  const [top = "", folder = ""] = file.split("/");
  return top === "pipeline" ? folder : top;
}

function importsOf(file: string, source: string): string[] {
  return ts
    .preProcessFile(source)
    .importedFiles.filter(({ fileName }) => fileName.startsWith("."))
    .map(({ fileName }) => posix.join(posix.dirname(file), fileName));
}

/** The imports, among these files and their texts, that run against the layers. */
export function wrongImports(sources: ReadonlyMap<string, string>): string[] {
  return [...sources].flatMap(([file, source]) => {
    const from = layerOf(file);
    return importsOf(file, source)
      .filter((target) => layerOf(target) !== from && !ALLOWED[from]?.includes(layerOf(target)))
      .map((target) => `${file} imports ${target}: ${from} may not import ${layerOf(target)}`);
  });
}
