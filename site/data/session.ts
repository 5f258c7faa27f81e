import { compact, cost, oneLine, plural, whole } from "../view/format.ts";
import { href } from "../view/links.ts";
import { sum } from "../view/parts.ts";
import type { Note, Part, SessionHead } from "../view/session/types.ts";
import { allCards, cardHref } from "./cards.ts";
import { moment } from "./dates.ts";
import { db, once } from "./db.ts";
import { allNodes, minutes, type NodeFacts, valuesByKey } from "./nodes.ts";
import { allPatterns } from "./patterns.ts";
import { projectHref, projectLabel } from "./projects.ts";
import { hasLog } from "./quotes.ts";
import type { SessionRow } from "./sessions.ts";

const nodesOf = once(() => Map.groupBy(allNodes().toReversed(), ({ session }) => session));
const modelsOf = once(() => valuesByKey("SELECT node_id AS key, model AS value FROM model_usage"));

function byNode<Row extends { node_id: string }>(sql: string): () => Map<string, Row[]> {
  return once(() => Map.groupBy(db.all<Row>(sql), ({ node_id }) => node_id));
}

const resultsOf = byNode<Note & { node_id: string }>(
  `SELECT node_id, seq, 'commit' AS kind, 'Commit ' || hash AS label, subject AS text, NULL AS href FROM session_commits
  UNION ALL SELECT node_id, seq, 'pull-request', 'Pull request #' || number, coalesce(title, repository), url
    FROM session_pull_requests`,
);

/** A failure is noted only where there is more to say than its own output: that it recurs, and how it is fixed. */
const recurringOf = byNode<Record<"node_id" | "id" | "text", string> & Record<"seq" | "times", number>>(
  `SELECT node_id, seq, p.id, occurrences AS times, coalesce(p.fix, pattern) AS text
  FROM pattern_occurrences o JOIN failure_patterns p ON p.id = pattern_id
  WHERE error_id IS NOT NULL AND occurrences > 1 ORDER BY o.rowid`,
);

function failureNotes(node: string): Note[] {
  return (recurringOf().get(node) ?? []).flatMap(({ seq, id, times, text }): Note[] => {
    if (!allPatterns().get(id)?.hasPage) return [];
    const label = `Happened ${plural(times, "time")}`;
    return [{ seq, kind: "failure", label, text: oneLine(text, 200), href: href(`failures/${id}/`) }];
  });
}

const ACTED: Readonly<Record<string, string>> = {
  note: "A lesson was shown",
  pause: "A lesson paused this",
  block: "A lesson blocked this",
};

const FOLLOWED: Readonly<Record<string, string>> = {
  changed_course: "The agent changed course.",
  repeated: "The agent did it again.",
  failed_anyway: "It failed anyway.",
};

type Firing = Record<"node_id" | "card_id" | "action" | "followed", string> & { seq: number };

const firingsOf = byNode<Firing>("SELECT * FROM firings WHERE seq IS NOT NULL ORDER BY timestamp");

function lessonNote({ seq, card_id, action, followed }: Firing): Note {
  // The lesson may have been deleted since.
  const card = allCards().get(card_id);
  const text = [oneLine(card?.text ?? "", 200), FOLLOWED[followed]].filter(Boolean).join(" ");
  return { seq, kind: "lesson", label: ACTED[action] ?? "A lesson applied", text, href: card && cardHref(card) };
}

const storedOf = byNode<{ node_id: string } & Record<"folder" | "thread" | "subagent" | "boundary", string | null>>(
  `SELECT id AS node_id, folder, thread, subagent,
    (SELECT type FROM edges WHERE target_node_id = n.id AND created_by = 'boundary') AS boundary FROM nodes n`,
);

function partOf({ id, title }: NodeFacts): Part {
  const [stored] = storedOf().get(id) ?? [];
  const results = (resultsOf().get(id) ?? []).map(({ node_id: _, ...note }) => note);
  const logged = hasLog(id);
  return {
    id,
    title,
    folder: stored?.folder ?? null,
    subagent: stored?.subagent ? [stored.thread ?? id, stored.subagent] : undefined,
    boundary: stored?.boundary ?? null,
    hasLog: logged,
    notes: logged ? [...results, ...failureNotes(id), ...(firingsOf().get(id) ?? []).map(lessonNote)] : [],
  };
}

function made(kind: Note["kind"], nodes: readonly NodeFacts[]): number {
  return nodes.flatMap(({ id }) => resultsOf().get(id) ?? []).filter((result) => result.kind === kind).length;
}

/** All of a session's page but its events. */
export function sessionHead(session: SessionRow): SessionHead {
  const nodes = nodesOf().get(session.id) ?? [];
  const parts = nodes.map(partOf);
  const filter = (name: string, value: string | null): SessionHead["facts"] =>
    value ? [{ text: oneLine(value, 80), href: href("sessions/", { [name]: value }) }] : [];
  const facts = [
    { text: moment(session.started_at) },
    ...filter("person", session.person),
    { text: oneLine(projectLabel(session.project), 80), href: projectHref(session.project) },
    ...filter("branch", session.git_branch),
    ...filter("agent", session.agent),
    ...[...new Set(nodes.flatMap(({ id }) => modelsOf()(id)))].flatMap((model) => filter("model", model)),
  ];
  // A subagent works while its parent waits, so its time is not added.
  const main = nodes.filter((_, at) => !parts[at]?.subagent);
  const worked = sum(main.length > 0 ? main : nodes, (node) => node.minutes);
  const failures = sum(nodes, (node) => node.failures);
  const stats = [
    { label: "Time at work", value: minutes(worked), note: `until ${moment(session.ended_at)}` },
    {
      label: "Cost",
      value: cost(session.cost, session.unpriced_tokens),
      note: `${compact(session.tokens_used)} tokens`,
    },
    {
      label: "Failures",
      value: whole(failures),
      note: `in ${plural(
        sum(nodes, (node) => node.calls),
        "call",
      )}`,
    },
    {
      label: "Commits",
      value: whole(made("commit", nodes)),
      note: plural(made("pull-request", nodes), "pull request"),
    },
  ];
  return { id: session.id, title: session.title, facts, stats, parts };
}
