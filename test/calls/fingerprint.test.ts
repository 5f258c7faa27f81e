import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { behaviourFingerprint, fingerprint } from "../../pipeline/calls/fingerprint.ts";
import { ERROR_TYPES } from "../../pipeline/core/findings.ts";

/** Each row is one cause: its type, its description, and ways in which it is stated. */
const CAUSES: [string, string, ...string[]][] = [
  [
    "missing_dependency",
    "Command not found: `pytest`",
    "bash: pytest: command not found",
    "/usr/bin/bash: line 12: pytest: command not found",
    "zsh:1: command not found: pytest",
    "(eval):3: command not found: pytest",
    "sh: 1: pytest: not found",
    "'pytest' is not recognized as an internal or external command,",
    "Exit code 127\nbash: .venv/bin/pytest: command not found",
  ],
  ["missing_dependency", "Command not found: `jq`", "bash: jq: command not found", "Error: spawn jq ENOENT"],
  [
    "missing_dependency",
    "Python module not found: `yaml`",
    "ModuleNotFoundError: No module named 'yaml'",
    "/usr/bin/python3: No module named yaml",
  ],
  [
    "missing_dependency",
    "Package not found: `@acme/ui`",
    "Error: Cannot find module '@acme/ui/button'",
    "Cannot find package '@acme/ui' imported from /a/b.js",
  ],
  [
    "missing_dependency",
    "A local module is not found",
    "Cannot find module './a.js'",
    "Cannot find module '/srv/b.js'",
  ],
  [
    "build_error",
    "Compiler error `TS2345`",
    "src/a.ts(3,9): error TS2345: Argument of type 'string'",
    "lib/b.tsx:80:1 - error TS2345: Argument of type 'Cart'",
  ],
  ["build_error", "Compiler error `TS2307`", "src/a.ts(3,9): error TS2307: Cannot find module './b'"],
  ["build_error", "Compiler error `E0308`", "error[E0308]: mismatched types"],
  ["build_error", "Lint or type rule `F821`", "app/a.py:3:1: F821 Undefined name `x`", "F821 Undefined name `total`"],
  [
    "network",
    "HTTP 404",
    "Request failed with status code 404",
    "curl: (22) The requested URL returned error: 404",
    "gh: Not Found (HTTP 404)",
  ],
  ["network", "HTTP 429", "Request failed with status code 429", "HTTP/2 429", "429 Too Many Requests"],
  [
    "edit_mismatch",
    "The text to replace is not in the file",
    "<tool_use_error>String to replace not found in file.</tool_use_error>",
    "Could not find the exact text in src/a.ts. The old text must match exactly",
    "apply_patch verification failed: Failed to find expected lines in /work/b.py:",
  ],
  [
    "edit_mismatch",
    "The text to replace occurs more than once",
    "Found 3 matches of the string to replace",
    "Found 2 occurrences of the text in a.ts",
  ],
  ["path_not_found", "A file or folder does not exist", "File does not exist."],
  [
    "path_not_found",
    "No such file or folder: `app.yml`",
    "ENOENT: no such file or directory, access '/a b/app.yml'",
    "cat: conf/app.yml: No such file or directory",
    "Path does not exist: ~/shop/app.yml",
  ],
  [
    "build_error",
    "Lint or type rule `goconst`",
    "[lint] a/b.go:1:2: make it a constant (goconst)",
    "c.go:9:1: string `a\n* goconst: 1",
  ],
  ["build_error", "Lint or type rule `no-unused-vars`", "3:7  error  'x' is never used  no-unused-vars"],
  ["build_error", "Lint or type rule `arg-type`", "a.py:3: error: Argument 1 has incompatible type  [arg-type]"],
  [
    "build_error",
    "Compiler error: cannot use …",
    "a.go:1:2: cannot use total (variable of type int) as string value",
    "b.go:3:4: cannot use cart.Sum() (value of type Money) as int value (typecheck)",
  ],
  [
    "test_failure",
    "Tests fail in `test_a.py`",
    "FAILED tests/test_a.py::test_total - assert 1 == 2",
    "FAILED test_a.py::test_tax - assert -10.5 == 300",
  ],
  ["runtime_error", "KeyError: 'price'", "KeyError: 'price'", '\u001b[31mKeyError: "price"\u001b[0m'],
  ["runtime_error", "KeyError: 'name'", "KeyError: 'name'"],
];

describe("a fingerprint", () => {
  test.each(CAUSES)("%s: %s", (type, description, ...messages) => {
    expect(messages.map((message) => fingerprint(type, message).description)).toEqual(messages.map(() => description));
  });

  test("keeps different causes apart", () => {
    const ids = CAUSES.map(([type, , message]) => fingerprint(type, message as string).id);
    expect(new Set(ids).size).toBe(CAUSES.length);
  });

  test("ignores paths, numbers, ids, addresses and wrapping", async () => {
    const name = fc.stringMatching(/^[a-z][\w-]{0,10}$/);
    const path = fc
      .tuple(fc.constantFrom("/", "~/", "./", "", "C:\\"), fc.array(name, { minLength: 2, maxLength: 5 }))
      .map(([root, names]) => root + names.join(root === "C:\\" ? "\\" : "/"));
    const id = fc.oneof(fc.uuid(), fc.stringMatching(/^[\da-f]{7,40}$/));
    const wrapper = fc.constantFrom("", "Error: ", "Exit code 1\n", "bash: line 4: ", "execution error: ");
    await fc.assert(
      fc.property(wrapper, path, fc.nat(), id, fc.webUrl(), (before, file, count, job, url) => {
        const message = `${before}job ${job} lost ${count} rows of ${file} from ${url.replace(/['()]/g, "")}`;
        expect(fingerprint("other", message).description).toBe("job ‹n› lost ‹n› rows of ‹path› from ‹url›");
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test("names the program only where the message names no cause", () => {
    const described = (type: string, message: string, command: string) =>
      fingerprint(type, message, { command }).description;
    expect(described("timeout", "Command timed out after 120 seconds", "cd api && go test ./...")).toBe(
      "Timed out: `go test`",
    );
    expect(described("other", "Exit status 3 with no message", "make deploy")).toBe(
      "Fails with no message: `make deploy`",
    );
    expect(described("network", "HTTP 404", "curl x")).toBe("HTTP 404: `curl`");
    expect(described("vcs", "fatal: not a git repository", "git log")).toBe("Not a Git repository");
  });

  test("gives any text a short description on one line", async () => {
    const type = fc.constantFrom(...ERROR_TYPES, "__proto__", "constructor");
    await fc.assert(
      fc.property(type, fc.string({ unit: "binary", maxLength: 900 }), (kind, message) => {
        expect(fingerprint(kind, message).description).toMatch(/^[^\n]{1,140}$/);
      }),
      { seed: 2 },
    );
  });

  test("keeps its id from release to release, within one version of the rule", () => {
    expect(fingerprint("missing_dependency", "bash: pytest: command not found").id).toMatchInlineSnapshot(
      `"93798a84c814fc56"`,
    );
  });

  test("covers faulty behaviours, by variety", () => {
    expect(behaviourFingerprint("guard_bypassed", "--no-verify")?.description).toBe("A guard bypassed: --no-verify");
    expect(behaviourFingerprint("guard_bypassed", "force-push")?.id).not.toBe(
      behaviourFingerprint("guard_bypassed", "--no-verify")?.id,
    );
    expect(behaviourFingerprint("self_recovery", null)).toBeUndefined();
  });
});
