import { isSpecType } from "@modelcontextprotocol/server";
import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { withDoubles } from "../../contract/numbers.ts";
import { isVisibleTo } from "../../contract/protocol/app-rules.ts";
import type { Tool } from "../../contract/protocol/mcp.ts";
import type { ToolboxMode } from "../../contract/toolboxes/toolboxes.ts";
import { aliasTools } from "../../models/aliases.ts";
import type { OfferedTool } from "../../models/types.ts";
import { offeredTools } from "../calls/tool-call.ts";
import type { Client } from "../relay/context.ts";
import { qualifyApp } from "../relay/names.ts";
import { toListedInput, toListedOutput } from "./schemas.ts";

/** Returns one server's tools by the names that clients see. No name depends on another server. */
export function aliasesOf(connection: Connection): Map<string, OfferedTool> {
  return aliasTools(offeredTools(connection).map((tool) => ({ server: connection.slug, tool })));
}

/** Returns the tools that a client's model may be shown. That leaves out those that only an app may call. */
export function toolsForModels(connections: Connection[]): [alias: string, OfferedTool][] {
  return connections
    .flatMap((connection) => [...aliasesOf(connection)])
    .filter(([, { tool }]) => isVisibleTo("model", tool));
}

export function listMergedTools(connections: Connection[], client: Client): JsonObject[] {
  return toolsForModels(connections).map(([alias, offered]) => ({
    ...toListedTool(alias, offered),
    // A task is never required, since Madang runs one itself for a client that asks for none.
    ...(!client.isStateless && supportsTasks(offered.tool) && { execution: { taskSupport: "optional" } }),
  }));
}

export function supportsTasks({ execution }: Tool): boolean {
  return isJsonObject(execution) && (execution.taskSupport === "optional" || execution.taskSupport === "required");
}

/** Clients reject the whole list if one tool is invalid, so the parts of a definition that they would reject are dropped. */
export function toListedTool(name: string, { server, tool }: OfferedTool): JsonObject {
  const { title, description, annotations, icons, _meta } = tool;
  const asObjectSchema = (schema: Tool["inputSchema"]) => ({ ...schema, type: "object" });
  const minimal = {
    name,
    title,
    description,
    inputSchema: asObjectSchema({}),
    ...(isJsonObject(_meta) && { _meta: qualifyApp(server, _meta) }),
    ...(Array.isArray(icons) && icons.every(isSpecType.Icon) && { icons }),
  };
  const withInput = { ...minimal, annotations, inputSchema: asObjectSchema(toListedInput(tool).schema) };
  const outputSchema = toListedOutput(tool);
  const candidates = [
    ...(outputSchema ? [{ ...withInput, outputSchema }] : []),
    withInput,
    { ...minimal, annotations },
  ];
  return candidates.find((candidate) => isSpecType.Tool(withDoubles(candidate))) ?? minimal;
}

export function buildInstructions(connections: Connection[], mode: ToolboxMode, toolboxUrl: string): string {
  const withheld = connections.reduce(
    (count, connection) => count + connection.tools.length - offeredTools(connection).length,
    0,
  );
  return [
    "The tools of the user's Madang toolbox. Each is named <server>__<tool>.",
    mode === "search" && "Find them with search_tools, and run them with call_read_tool or call_tool.",
    withheld > 0 &&
      `Tools that are set to ask the user in Madang are not listed (${withheld}). The user can allow them at ${toolboxUrl}.`,
    // In search mode, a server's instructions come with its tools.
    ...(mode === "search" ? [] : connections.map(describeServer)),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function describeServer({ slug, instructions }: Connection): string | null {
  return instructions && `About the tools of ${slug}:\n${instructions}`;
}
