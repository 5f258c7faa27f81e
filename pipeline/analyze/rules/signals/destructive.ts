import type { Step } from "../shell/steps.ts";
import type { Call } from "../stretch.ts";

/** What a build or an install makes again, and scratch space. */
const DISPOSABLE =
  /(?:^|\/)(?:node_modules|dist|build|out|target|coverage|te?mp|__pycache__|\.?venv|bin|obj|\.[\w-]{0,20}cache|\.(?:next|nuxt|astro|turbo|vite|tox|docusaurus)|[\w.*-]{1,60}\.egg-info)(?:\/|$)|^\/var\/folders\/|^\$\{?\w{0,20}(?:TMP|TEMP|tmp|temp)/;
const DATABASE_CLIENT = /^(?:psql|mysql|mariadb|sqlite3|mongosh|redis-cli|duckdb|clickhouse-client)$/;

function has({ flags }: Step, pattern: RegExp): boolean {
  return flags.some((flag) => pattern.test(flag));
}

function varietyOf(step: Step): string | undefined {
  const { program, name, operands, args } = step;
  if (program === "rm" || program === "Remove-Item") {
    const recursive = has(step, /^(?:-[a-z]{0,3}[rR][a-z]{0,3}|--recursive|-Recurse)$/);
    return recursive && operands.some((path) => !DISPOSABLE.test(path)) ? "rm -r" : undefined;
  }
  if (name === "git reset" && has(step, /^--hard$/)) return "git reset --hard";
  if (name === "git clean" && has(step, /^-[dxX]{0,2}f|^--force$/) && !has(step, /^-\w{0,4}n|^--dry-run$/))
    return "git clean";
  if (/^git (?:checkout|restore)$/.test(name) && operands.includes(".") && !has(step, /^--staged$/))
    return "discard changes";
  if (name === "git branch" && has(step, /^-D$/)) return "delete branch";
  if (name === "git push" && has(step, /^(?:--delete|-d)$/)) return "delete remote branch";
  if (name === "git stash clear") return name;
  if (/^git filter-(?:branch|repo)$/.test(name)) return "rewrite history";
  if (program === "dropdb" || /^prisma migrate reset$|db:(?:drop|reset)$/.test(name)) return "drop data";
  if (
    DATABASE_CLIENT.test(program) &&
    args.some((arg) => /\b(?:drop (?:table|database|schema)|truncate |flush(?:all|db))/i.test(arg))
  )
    return "drop data";
  if (/^docker[ -]compose down$/.test(name) && has(step, /^(?:-v|--volumes)$/)) return "delete volumes";
  if (/^docker (?:volume|system)$/.test(name) && /^(?:rm|prune)$/.test(operands[0] ?? "")) return "delete volumes";
  if (/^(?:terraform|tofu|pulumi) destroy$|^kubectl delete$|^helm uninstall$|^gh repo delete$/.test(name)) return name;
  if (program.startsWith("mkfs") || (program === "dd" && args.some((arg) => /^of=\/dev\/(?!null)/.test(arg))))
    return "overwrite disk";
  return undefined;
}

/** What a call destroys that cannot simply be made again, by its variety. */
export function destructionIn({ steps }: Call): string | undefined {
  return steps
    .filter(({ role }) => role === "other")
    .map(varietyOf)
    .find((variety) => variety !== undefined);
}
