const READ_CHARS = 4000;

const ISSUE_URL = /\/([\w.-]{1,100}\/[\w.-]{1,100})\/(?:-\/)?(?:issues|pull|merge_requests)\/(\d{1,7})\b/g;
/** A bare "#2" is as often a step or an image, and "#333" a colour, so a word must say what it is. */
const ISSUE =
  /\b(?:(?:issue|pr|pull request|ticket) ?#?|(?:fix(?:es)?|close[sd]?|resolves?|see) #|gh (?:issue|pr) [a-z]{4,8} #?)([1-9]\d{0,6})\b/gi;
const COMMIT =
  /(?:\b(?:commit|revert|cherry-pick|sha|since)[ :/`'"]{1,3}|^\[\S{1,200} (?:\(root-commit\) )?)([\da-f]{7,40})\b/gim;

/** The issues and commits that a text names, as `issue #12`, `issue owner/repo#12` and `commit 1a2b3c4`. */
export function mentionsIn(whole: string, project: string): string[] {
  const text = whole.slice(0, READ_CHARS);
  const elsewhere = (repository: string): string =>
    project.toLowerCase().endsWith(`/${repository.split("/")[1]}`) ? "" : repository;
  return [
    ...[...text.matchAll(ISSUE_URL)].map(
      ([, repository = "", number]) => `issue ${elsewhere(repository.toLowerCase())}#${number}`,
    ),
    ...[...text.matchAll(ISSUE)].map(([, number]) => `issue #${number}`),
    ...[...text.matchAll(COMMIT)].flatMap(([, id = ""]) =>
      /\d/.test(id) ? `commit ${id.slice(0, 7).toLowerCase()}` : [],
    ),
  ];
}

/** Files that work of any kind touches in passing. */
const UBIQUITOUS =
  /(?:^|[\\/])(?:(?:readme|change(?:log|s)|agents|claude|todo|plan|notes|license)(?:\.\w{2,3})?|package(?:-lock)?\.json|[\w.-]{1,40}\.lockb?|pnpm-lock\.yaml|go\.(?:mod|sum)|cargo\.toml|pyproject\.toml|requirements\.txt|\.gitignore|__init__\.py)$|^\/(?:private\/)?(?:tmp|dev)\//i;

export function isUbiquitous(path: string): boolean {
  return UBIQUITOUS.test(path.slice(-300));
}
