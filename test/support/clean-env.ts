import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

// Runs before each test file, so that no test can reach the machine's own agent history, keys or git settings.
const KEPT = /^(?:PATH|TMPDIR|TEMP|TMP|SystemRoot|CI|NODE_ENV|VITEST.*|PI_BRAIN_NODE|PI_BRAIN_TEST_.*)$/i;
for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];

const home = mkdtempSync(join(tmpdir(), "pi-brain-home-"));
Object.assign(process.env, { HOME: home, USERPROFILE: home, GIT_CONFIG_NOSYSTEM: "1" });
afterAll(() => rmSync(home, { recursive: true, force: true }));
