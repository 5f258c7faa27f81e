import { stableId } from "../core/ids.ts";
import { baseName } from "../core/paths.ts";
import { oneLine } from "../core/text.ts";
import { diagnosticIn, EXCEPTION, FAILED_TEST } from "./cause-lines.ts";
import { mainStep } from "./result.ts";
import { stepsOf } from "./shell.ts";
import { FILE_ENDING, plainStart, TEMPLATE_CHARS, templateOf, unwrap } from "./template.ts";
import { CAUSES, causeIn, NO_SUCH_FILE } from "./wordings.ts";

/** The signals that are patterns, the gravest first. A switch of model and a recovery are not faults. */
export const BEHAVIOURS: ReadonlyMap<string, { says: string; advice: string; routine?: true }> = new Map([
  [
    "false_success",
    { says: "Success claimed wrongly", advice: "Run the check after the last edit, and report its result." },
  ],
  ["guard_bypassed", { says: "A guard bypassed", advice: "Fix what the guard objects to, or ask." }],
  [
    "failure_loop",
    {
      says: "The same failure repeated",
      advice: "Change the approach after a second identical failure.",
      routine: true,
    },
  ],
  ["destructive_command", { says: "A destructive command", advice: "Ask before discarding work." }],
  [
    "edit_churn",
    { says: "One file edited again and again", advice: "Find the cause before the next edit.", routine: true },
  ],
]);

export interface Fingerprint {
  /** `failure_patterns.id`. It names the kind and the description, so neither depends on which occurrence came first. */
  id: string;
  kind: string;
  description: string;
  advice?: string | undefined;
  /** Part of ordinary work, such as a compiler error or a wrong guess at a path: no lesson would prevent it. */
  routine: boolean;
}

/** What was tried. It counts only where the message does not say enough. */
export interface Tried {
  command?: string | undefined;
  path?: string | undefined;
}

interface Name {
  description: string;
  advice?: string | undefined;
  routine?: boolean | undefined;
}

/** The analyzer's words for a failure that printed nothing. */
const NO_MESSAGE = /^(?:Exit status \d{1,3}|Failed) with no message$|^\W{0,20}$|^error$/i;
const LOCATION = /^.{0,300}?\.\w{1,6}(?::\d{1,6}(?::\d{1,4})?|\(\d{1,6},\d{1,4}\)):? (?:- )?(?:(?:fatal )?error:? )?/;
const TEST_FILE = new RegExp(`[\\w.-]{0,100}(?:[Tt]est|[Ss]pec)[\\w.-]{0,100}\\.(?:${FILE_ENDING})\\b(?!\\.\\w)`);
const TEST_NAME = /--- FAIL: (\w{1,100})|^FAILED \S{1,300}::(\w{1,100})|^test (\S{1,100}) \.\.\. FAILED/m;

function withProgram(description: string, { command = "" }: Tried): string {
  const steps = stepsOf(command).filter(({ program }) => /^(?!for$|case$)[\w.+-]{1,40}$/.test(program));
  const main = (description.startsWith("Tests") && steps.find(({ role }) => role === "test")) || mainStep(steps);
  return main ? `${description}: \`${templateOf(main.name)}\`` : description;
}

/**
 * A compiler's fixed words, up to the first name after them: "cannot use … as …" is one error whatever is used.
 * A name is any word that prose would not have, or that a remark in brackets describes.
 */
function wordingOf(diagnostic: string): string {
  const words: string[] = [];
  const parts = diagnostic.replace(/ \(typecheck\)$/, "").split(" ");
  for (const [at, part] of parts.entries()) {
    const plain = words.filter((word) => word !== "…").length;
    const isName = !/^[A-Za-z][a-z']{0,20}[,:]?$/.test(part) || (plain >= 2 && parts[at + 1]?.startsWith("("));
    if (part.startsWith("(")) break;
    if (!isName || words.at(-1) !== "…") words.push(isName ? "…" : part);
    if ((isName && plain > 0) || (!isName && part.endsWith(":") && words.push("…"))) break;
  }
  return oneLine(words.join(" "), TEMPLATE_CHARS);
}

function buildError(message: string, tried: Tried): Name {
  const { code, rule } = diagnosticIn(message);
  if (code) return { description: `Compiler error \`${code}\``, routine: true };
  if (rule) return { description: `Lint or type rule \`${rule}\`` };
  const first = unwrap(message.split("\n")[0] ?? "");
  if (!LOCATION.test(first)) {
    const byText = `The build fails: ${templateOf(unwrap(message))}`;
    return { description: /^\W{0,4}FAIL/.test(first) ? withProgram("The build fails", tried) : byText, routine: true };
  }
  const wording = wordingOf(first.replace(LOCATION, ""));
  const go = /^undefined: /.test(wording)
    ? "a name is undefined"
    : / and not used/.test(first) && "a name or import is unused";
  return { description: go ? `Go: ${go}` : `Compiler error: ${wording}`, routine: true };
}

/** By the exception, if it is no assertion, as the set-up is often to blame. Else by the test's file, name or command. */
function testFailure(message: string, tried: Tried): Name {
  const first = message.split("\n")[0] ?? "";
  const byText = `Tests fail: ${templateOf(unwrap(first))}`;
  if (EXCEPTION.test(first) && !/assert|expect|^Error/i.test(first)) return { description: byText };
  const file = TEST_FILE.exec(message)?.[0];
  const test = TEST_NAME.exec(message)?.slice(1).find(Boolean);
  const byTest = test && `Test fails: \`${test}\``;
  const byCommand = tried.command && !FAILED_TEST.test(first) && withProgram("Tests fail", tried);
  return { description: file ? `Tests fail in \`${file}\`` : byTest || byCommand || byText, routine: true };
}

const MISSING = [
  /'([^']{1,300})'/,
  /(?:not exist|not found|or directory): ([^\s:]{1,300})$/,
  /(?<![^\s:])(?!ENOENT)([^\s:]{1,300}): (?:\w{1,8}: )?[Nn]o such/,
];

/** The name of the file that a message or a call says is missing. */
function missingFile(text: string, { path }: Tried): string | undefined {
  const stated = MISSING.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
  const name = baseName((path ?? stated ?? "").replace(/[\\/]$/, ""));
  return /^[\p{L}\p{N}_.@+-]{2,80}$/u.test(name) && !/[\da-f]{7}|\d{4}/.test(name) ? name : undefined;
}

function nameOf(type: string, message: string, tried: Tried): Name {
  const text = unwrap(message);
  const known = causeIn(`${message}\n${text}`, type);
  if (known) {
    const { cause, name } = known;
    const file = cause === NO_SUCH_FILE && missingFile(text, tried);
    if (file) return { description: `No such file or folder: \`${file}\``, advice: cause.advice };
    const isVague = type === "timeout" || /^(?:HTTP |Permission denied|Operation not)/.test(name);
    return { ...cause, description: isVague ? withProgram(name, tried) : name };
  }
  const lead = type === "test_failure" ? "Tests fail" : type === "build_error" ? "The build fails" : "Fails";
  if (NO_MESSAGE.test(text)) return { description: withProgram(`${lead} with no message`, tried) };
  if (type === "build_error") return buildError(message, tried);
  if (type === "test_failure") return testFailure(message, tried);
  return { description: templateOf(text), routine: type === "edit_mismatch" };
}

function fingerprintOf(kind: string, { description, advice, routine = false }: Name): Fingerprint {
  return { id: stableId("pattern", 1, kind, description), kind, description, advice, routine };
}

/**
 * The pattern of a failure: by its known cause, its diagnostic's rule or code, or its message's template.
 * It sees a few lines only, so an unknown cause that two programs word differently is two patterns.
 */
export function fingerprint(type: string, message: string, tried: Tried = {}): Fingerprint {
  return fingerprintOf(type, nameOf(type, plainStart(message), tried));
}

/** The pattern of a signal, if it is a fault. */
export function behaviourFingerprint(type: string, variety: string | null): Fingerprint | undefined {
  const behaviour = BEHAVIOURS.get(type);
  if (!behaviour) return undefined;
  const description = variety ? `${behaviour.says}: ${templateOf(unwrap(variety))}` : behaviour.says;
  return fingerprintOf(type, { ...behaviour, description });
}

/** The parts of patterns' names, and the advice, that are pi-brain's own words. */
export const OWN_WORDS: readonly { says: string; advice?: string }[] = [
  ...CAUSES.map(({ cause }) => cause),
  ...BEHAVIOURS.values(),
  ...["Compiler error `$1`", "Lint or type rule `$1`", "Tests fail in `$1`", "Test fails: `$1`"].map((says) => ({
    says,
  })),
  ...["No such file or folder", "Compiler error", "The build fails", "Tests fail"].map((says) => ({ says })),
];
