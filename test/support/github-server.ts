import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { git } from "./brain.ts";
import { scratch } from "./scratch.ts";

export interface ScriptedPull {
  number: number;
  state: "open" | "closed";
  title: string;
  body: string;
  head: string;
  base: string;
  merged_at: string | null;
  /** The head's commit when the pull request was closed. */
  sha?: string;
}

export const NOT_PERMITTED = "GitHub Actions is not permitted to create or approve pull requests.";
export const NOT_ACCESSIBLE = "Resource not accessible by integration";

/**
 * GitHub's pull request API on loopback, over a real bare repository, and what people do on GitHub's pages.
 * It answers only while the test awaits, so run child processes with `spawn`, not `spawnSync`.
 */
export class GitHubServer {
  readonly repository = "acme/brain";
  readonly token = ["scripted", "token", "0123456789"].join("-");
  /** The bare repository: use it as the brain's remote. */
  readonly remote: string;
  readonly pulls: ScriptedPull[] = [];
  readonly requests: { method: string; path: string; authorization: string | undefined }[] = [];
  /** While set, requests get this answer: by default only those that write. */
  refusal: { status: number; message: string; reads?: boolean } | undefined;
  url = "";
  readonly #server: Server;

  private constructor(remote: string | undefined) {
    this.remote = remote ?? join(scratch(), "remote.git");
    if (!remote) git(scratch(), "init", "-q", "--bare", "--initial-branch=main", this.remote);
    this.#server = createServer(async (request, response) => {
      const [status, body] = this.#answer(request, await text(request));
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    });
  }

  /** Starts over `remote`, or over a new empty repository. It stops with the test, unless `keep` leaves that to you. */
  static async start({ remote, keep }: { remote?: string; keep?: boolean } = {}): Promise<GitHubServer> {
    const github = new GitHubServer(remote);
    await new Promise<void>((resolve) => github.#server.listen(0, "127.0.0.1", resolve));
    github.url = `http://127.0.0.1:${(github.#server.address() as AddressInfo).port}`;
    if (!keep) onTestFinished(() => github.stop());
    return github;
  }

  stop(): Promise<void> {
    this.#server.closeAllConnections();
    return new Promise((resolve) => this.#server.close(() => resolve()));
  }

  /** For a child process, or `Object.assign(testBrain.env, github.env)`. */
  get env(): Record<string, string> {
    return { GITHUB_API_URL: this.url, GITHUB_TOKEN: this.token, GITHUB_REPOSITORY: this.repository };
  }

  /** The one open pull request. */
  get open(): ScriptedPull {
    const open = this.pulls.filter(({ state }) => state === "open");
    if (open.length !== 1) throw new Error(`${open.length} pull requests are open`);
    return open[0] as ScriptedPull;
  }

  /** A branch's commit, or "" if there is no such branch. */
  tip(branch: string): string {
    return git(this.remote, "for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);
  }

  /** The files below a folder on a branch. */
  files(branch: string, folder = "lessons"): string[] {
    return git(this.remote, "ls-tree", "-r", "--name-only", branch, "--", folder).split("\n").filter(Boolean);
  }

  read(branch: string, file: string): string {
    return `${git(this.remote, "show", `${branch}:${file}`)}\n`;
  }

  /** A person's commit on a branch: `change` gets the folder of a clone to edit. */
  commit(branch: string, change: (folder: string) => void): void {
    const folder = this.#checkout(branch);
    change(folder);
    git(folder, "add", "-A");
    git(folder, "commit", "-qm", "Review the lessons");
    git(folder, "push", "-q", "origin", branch);
  }

  /** Presses the merge button of the open pull request. */
  merge(method: "merge" | "squash" | "rebase" = "merge", { deleteBranch = true } = {}): void {
    const pull = this.open;
    const folder = this.#checkout(pull.base);
    const head = `origin/${pull.head}`;
    if (method === "merge") git(folder, "merge", "--no-ff", "-m", `Merge pull request ${pull.number}`, head);
    else if (method === "rebase") git(folder, "rebase", "--force-rebase", pull.base, head);
    else {
      git(folder, "merge", "--squash", head);
      git(folder, "commit", "-qm", pull.title);
    }
    git(folder, "push", "-q", "origin", `HEAD:refs/heads/${pull.base}`);
    pull.merged_at = new Date().toISOString();
    this.close({ deleteBranch });
  }

  /** Closes the open pull request. */
  close({ deleteBranch = false } = {}): void {
    const pull = this.open;
    Object.assign(pull, { state: "closed", sha: this.tip(pull.head) });
    if (deleteBranch) git(this.remote, "update-ref", "-d", `refs/heads/${pull.head}`);
  }

  #checkout(branch: string): string {
    const folder = scratch();
    git(folder, "clone", "-q", "--branch", branch, this.remote, ".");
    return folder;
  }

  #shown({ head, base, sha, ...pull }: ScriptedPull): object {
    const html_url = `${this.url}/${this.repository}/pull/${pull.number}`;
    return { ...pull, html_url, head: { ref: head, sha: sha ?? this.tip(head) }, base: { ref: base } };
  }

  #create({ title, body, head, base }: ScriptedPull): [number, object] {
    const invalid = (message: string): [number, object] => [
      422,
      { message: "Validation Failed", errors: [{ message }] },
    ];
    if (!this.tip(head) || !this.tip(base)) return invalid("The head or the base does not exist");
    if (git(this.remote, "rev-list", `${base}..${head}`) === "")
      return invalid(`No commits between ${base} and ${head}`);
    if (this.pulls.some((pull) => pull.state === "open" && pull.head === head))
      return invalid("A pull request already exists");
    const pull: ScriptedPull = {
      number: this.pulls.length + 1,
      state: "open",
      title,
      body,
      head,
      base,
      merged_at: null,
    };
    this.pulls.push(pull);
    return [201, this.#shown(pull)];
  }

  #answer({ method = "GET", url = "", headers: { authorization } }: IncomingMessage, input: string): [number, object] {
    const { pathname, searchParams: query } = new URL(url, this.url);
    this.requests.push({ method, path: pathname, authorization });
    if (authorization !== `Bearer ${this.token}`) return [401, { message: "Bad credentials" }];
    if (this.refusal && (method !== "GET" || this.refusal.reads))
      return [this.refusal.status, { message: this.refusal.message }];
    const fields = input ? JSON.parse(input) : {};
    if (fields.body?.length > 65_536) return [422, { message: "Body is too long (maximum is 65536 characters)" }];

    const pulls = `/repos/${this.repository}/pulls`;
    if (pathname === pulls && method === "POST") return this.#create(fields);
    if (pathname === pulls && method === "GET") {
      const has = (name: string, value: string): boolean => (query.get(name) ?? value) === value;
      const state = query.get("state") ?? "open";
      const found = this.pulls.filter(
        (pull) => has("head", `acme:${pull.head}`) && has("base", pull.base) && [pull.state, "all"].includes(state),
      );
      return [200, found.toReversed().map((pull) => this.#shown(pull))];
    }
    const pull = this.pulls.find(({ number }) => pathname === `${pulls}/${number}`);
    if (!pull) return [404, { message: "Not Found" }];
    return [200, this.#shown(method === "PATCH" ? Object.assign(pull, fields) : pull)];
  }
}
