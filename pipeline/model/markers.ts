/** Context that pi-brain gives to an agent stands between these two, so that the readers never learn it again. */
export const CONTEXT_BEGIN = "<!-- pi-brain:begin";
export const CONTEXT_END = "<!-- pi-brain:end -->";

/** Opens the prompt of the analyzer's own model calls. A session that starts with it is not ingested. */
export const ANALYZER_MARKER = "<!-- pi-brain:analyzer -->";

/** The `customType` of the pi extension's messages, and the name of the MCP server. */
export const OWN_NAME = "pi-brain";
