import { type Fields, fieldsOf, idOf, parseFields, textOf } from "../input/json.ts";

/** pi-brain's MCP server under each agent's spelling, also from a plugin, and the tools of its pi extension. */
const OWN_TOOL = /^(?:mcp__(?:plugin_[\w-]{1,60}_)?pi[-_]brain__|(?:pi[-_])?brain_)/;
const MEMORY = /(?:^|[^a-z])(?:memory|memories|mem0|openmemory|supermemory|mem|journal)(?:[^a-z]|$)/i;
const LOOKUP = /search|recall|retrieve|query|find|read|open_nodes|(?:^|_)get/i;

/** What these tools return came from the brain, and must not go into it again. */
export function isOwnTool(name: string): boolean {
  return OWN_TOOL.test(name);
}

function matches(name: string, pattern: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined) return name === pattern || name.endsWith(`__${pattern}`);
  let position = name.startsWith(first) ? first.length : -1;
  for (const part of parts) {
    const index = position === -1 ? -1 : name.indexOf(part, position);
    position = index === -1 ? -1 : index + part.length;
  }
  return position !== -1 && name.slice(position).endsWith(last);
}

export function isMemorySearch(name: string, configured: readonly string[]): boolean {
  if (isOwnTool(name) || configured.some((pattern) => matches(name, pattern))) return true;
  return MEMORY.test(name) && LOOKUP.test(name.split("__").at(-1) ?? name);
}

export function queryOf(args: Fields): string | undefined {
  return textOf(args.query) ?? textOf(args.q) ?? textOf(args.text);
}

/** The ids in a search's result, where that is a JSON list in which each hit has one. */
export function memoryIdsOf(result: string): string[] | undefined {
  const fields = parseFields(result);
  const hits = fields?.entities ?? fields?.memories ?? fields?.results;
  if (!Array.isArray(hits)) return undefined;
  const ids = hits.map(fieldsOf).flatMap((hit) => idOf(hit.id) ?? textOf(hit.name) ?? []);
  return ids.length === hits.length ? ids : undefined;
}
