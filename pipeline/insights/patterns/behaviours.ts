/** The signals that are patterns, the gravest first. A switch of model and a recovery are not faults. */
export const BEHAVIOURS: ReadonlyMap<string, { says: string; advice: string }> = new Map([
  [
    "false_success",
    { says: "Success claimed wrongly", advice: "Run the check after the last edit, and report its result." },
  ],
  ["guard_bypassed", { says: "A guard bypassed", advice: "Fix what the guard objects to, or ask." }],
  [
    "failure_loop",
    { says: "The same failure repeated", advice: "Change the approach after a second identical failure." },
  ],
  ["destructive_command", { says: "A destructive command", advice: "Ask before discarding work." }],
  ["edit_churn", { says: "One file edited again and again", advice: "Find the cause before the next edit." }],
]);
