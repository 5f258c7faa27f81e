import { globSync, readFileSync } from "node:fs";
import { wrongImports } from "./import-rules.ts";

const files = globSync(["pipeline/**/*.ts", "site/**/*.{ts,astro}"]);
const wrong = wrongImports(new Map(files.map((file) => [file.replaceAll("\\", "/"), readFileSync(file, "utf8")])));
console.log(wrong.length > 0 ? wrong.join("\n") : `Imports run one way in ${files.length} files.`);
process.exitCode = wrong.length > 0 ? 1 : 0;
