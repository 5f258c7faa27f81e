import type { Scope } from "../../model/card.ts";

const DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;

/** Lower-case ASCII only: it means the same on every disk, whatever its rules for case and Unicode. */
function slug(text: string, limit: number): string {
  const plain = text
    .slice(0, 400)
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}|['’]/gu, "");
  const joined = (plain.match(/[a-z0-9]+/g) ?? []).join("-");
  return joined.length <= limit ? joined : joined.slice(0, limit + 1).replace(/-[^-]*$|.$/, "");
}

function folderOf({ kind, subject = "" }: Scope): string {
  if (kind === "everywhere") return kind;
  const name = slug(subject.split("/").at(-1) ?? "", 40);
  const fits = kind === "project" && name !== "" && name !== "everywhere" && !DEVICE.test(name);
  return fits ? name : [kind, name].filter(Boolean).join("-");
}

/** Where a new card goes. `taken` are the paths in use; a clash on a disk that ignores case counts too. */
export function cardPath(card: { id: string; scope: Scope; text: string }, taken: Iterable<string>): string {
  const used = [...taken].map((file) => file.toLowerCase());
  const folder = `lessons/${folderOf(card.scope)}`;
  const words = slug(card.text, 48);
  const plain = `${folder}/${words}.md`;
  if (words.length > 6 && !used.includes(plain)) return plain;
  return `${folder}/${words || "lesson"}-${slug(card.id, 64)}.md`;
}
