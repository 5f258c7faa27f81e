import type { Command } from "commander";
import { invocation, withExamples } from "../invocation.ts";

export function define(command: Command): void {
  command
    .description("serve the brain to any agent, as an MCP server on standard input and output")
    .option("--project <dir>", "the folder or name of the project to look in by default", ".")
    .action(async ({ project }: { project: string }) => {
      const { brain, context } = invocation(command);
      const { createServer } = await import("../../agents/mcp/server.ts");
      const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
      await createServer(brain.dir, project, context).connect(new StdioServerTransport());
    });
  withExamples(command, "mcp --brain ~/brain");
}
