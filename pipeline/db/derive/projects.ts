import type { Derivation } from "./step.ts";

export function deriveProjects({ db, live, projectOf }: Derivation): void {
  const names = new Map<string, string>();
  const rows = db.all<{ id: string; project: string }>("SELECT id, project FROM nodes");
  const stored = new Map(rows.map(({ id, project }) => [id, project]));
  for (const entry of live) {
    const place = `${entry.folder}\0${entry.root}\0${entry.remote}`;
    const project = names.get(place) ?? projectOf(entry);
    names.set(place, project);
    if (stored.get(entry.id) !== project) db.run("UPDATE nodes SET project = ? WHERE id = ?", project, entry.id);
  }
}
