import { isSpecType, type Tool as ListedTool } from "@modelcontextprotocol/server";
import type { Connection } from "../bindings/types.ts";
import type { Tool } from "../contract/mcp.ts";
import { aliasTools } from "../models/aliases.ts";
import { withDigits } from "./results.ts";
import { toListedInput, toListedOutput } from "./schemas.ts";

export interface ExposedTool {
  server: string;
  tool: Tool;
  connection: Connection;
}

/**
 * Returns the tools that clients may call, by the name that clients see. Tools that need approval are left out, because
 * Madang cannot ask the user through the gateway.
 */
export function exposeTools(connections: Connection[]): Map<string, ExposedTool> {
  return aliasTools(
    connections.flatMap((connection) =>
      connection.tools
        .filter(({ name }) => !connection.asks.includes(name))
        .map((tool) => ({ server: connection.slug, tool, connection })),
    ),
  );
}

/**
 * Builds a tool's definition for `tools/list`. Clients reject the whole list if one tool is invalid, so the parts that
 * they would reject are dropped. `execution` and `_meta` are dropped too, because they refer to tasks and resources
 * that the gateway does not serve.
 */
export function toListedTool(name: string, tool: Tool): ListedTool {
  const { title, description, annotations } = tool;
  const asObjectSchema = (schema: Tool["inputSchema"]) => ({ ...schema, type: "object" as const });
  const minimal = { name, title, description, inputSchema: asObjectSchema({}) };
  const withInput = { ...minimal, annotations, inputSchema: asObjectSchema(toListedInput(tool).schema) };
  const outputSchema = toListedOutput(tool);
  const candidates: unknown[] = [
    outputSchema && { ...withInput, outputSchema },
    withInput,
    { ...minimal, annotations },
  ];
  return candidates.find(withDigits(isSpecType.Tool)) ?? minimal;
}

export function buildInstructions(connections: Connection[], toolboxUrl: string): string {
  const withheld = connections.reduce((count, { asks }) => count + asks.length, 0);
  return [
    "The tools of the user's Madang toolbox. Each is named <server>__<tool>.",
    withheld > 0 &&
      `Tools that are set to ask the user in Madang are not listed (${withheld}). The user can allow them at ${toolboxUrl}.`,
    ...connections.map(({ slug, instructions }) => instructions && `About the tools of ${slug}:\n${instructions}`),
  ]
    .filter(Boolean)
    .join("\n\n");
}
