/** Raise when the rules would say something else about the same log, so that `reanalyze` finds the old nodes. */
export const RULES_VERSION = "rules-1";
