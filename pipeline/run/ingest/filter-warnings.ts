import { LOCAL_CONFIG } from "../../core/config/load.ts";
import type { RunContext } from "../../core/context.ts";
import { ProjectFilter } from "../../projects/filter.ts";
import type { Brain } from "../../store/brain.ts";
import type { Catalog } from "../../store/catalog.ts";
import type { Plan } from "./plan.ts";

/** A mistyped `exclude` would share work in silence, and someone else's `include` would stop all ingests. */
export function warnOfFilter({ config }: Brain, plan: Plan, catalog: Catalog, { home, say }: RunContext): void {
  const { include, exclude } = config.projects;
  const found = [...plan.due, ...plan.unchanged].flatMap(({ path }) => plan.states.get(path) ?? []);
  if (include.length + exclude.length === 0 || found.length === 0 || catalog.isPartial) return;

  const used = new Set([...plan.states.values()].flatMap(({ exclusions = [] }) => exclusions));
  const places = new Map(catalog.all().map((entry) => [`${entry.folder} ${entry.root} ${entry.remote}`, entry]));
  for (const { list, entry } of new ProjectFilter(config.projects, home).unmatched([...places.values()], used)) {
    say(
      `Warning: "${entry}" in projects.${list} matches no session and no folder here. "pi-brain projects" lists the known ones.`,
    );
  }
  if (found.every(({ logs }) => logs.length === 0) && found.some(({ exclusions }) => exclusions?.length === 0)) {
    say(`Warning: projects.include covers none of these sessions. To choose your own, set it in ${LOCAL_CONFIG}.`);
  }
}
