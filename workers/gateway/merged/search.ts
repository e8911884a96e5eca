import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { isVisibleTo } from "../../contract/protocol/app-rules.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { searchTools } from "../../models/tools/tool-search.ts";
import { truncate } from "../../platform/text.ts";
import { recordRefusal } from "../calls/call-entries.ts";
import { readToolCall } from "../calls/tool-call.ts";
import { parseArgumentsText } from "../http/loose-messages.ts";
import type { RequestContext } from "../relay/context.ts";
import { describe } from "../relay/errors.ts";
import { errorResult } from "../relay/outcomes.ts";
import { readConnections } from "../toolbox.ts";
import { callByAlias, callFoundTool, findByAlias } from "./tool-calls.ts";
import { describeServer, toListedTool, toolsForModels } from "./tool-list.ts";

// In `search` mode a toolbox is three tools, however many it holds. Reading has a tool of its own, so that a client can
// allow it once and still ask its user before each write.

const SEARCH_RESULTS = 5;

const CALL_SCHEMA = {
  type: "object",
  properties: {
    name: { type: "string", description: "The tool's name, as search_tools gave it" },
    arguments: { type: "object", additionalProperties: true, description: "What the tool's inputSchema asks for" },
  },
  required: ["name"],
};

export function listSearchTools(connections: Connection[]): JsonObject[] {
  const servers = connections.map((connection) => `${connection.slug} (${toolsForModels([connection]).length})`);
  return [
    {
      name: "search_tools",
      description:
        "Finds the user's tools, and gives their names and definitions. Search before you say that something cannot be " +
        `done. The servers and their numbers of tools: ${servers.join(", ") || "none"}.`,
      inputSchema: {
        type: "object",
        properties: { query: { type: "string", description: "What the tool should do, in a few words" } },
        required: ["query"],
      },
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    {
      name: "call_read_tool",
      description: "Runs a tool that search_tools found, if its annotations have readOnlyHint. It refuses any other.",
      inputSchema: CALL_SCHEMA,
      annotations: { readOnlyHint: true },
    },
    {
      name: "call_tool",
      description: "Runs any tool that search_tools found, also one that changes or deletes things.",
      inputSchema: CALL_SCHEMA,
      annotations: { readOnlyHint: false, destructiveHint: true },
    },
  ];
}

/** A model's mistake is answered with a result, so that it can read what to do. */
export async function callInSearchMode(context: RequestContext, params: JsonObject): Promise<JsonObject> {
  const { name: outer, input } = readToolCall(params);
  if (outer === "search_tools") return search(context, input.query);
  // A client that listed the toolbox before its mode changed still has the tools' own aliases.
  if (outer !== "call_tool" && outer !== "call_read_tool") return callByAlias(context, params);
  const { name } = input;
  const given = parseArgumentsText(input.arguments) ?? {};
  if (typeof name !== "string") return invalidArgument("name", "string");
  if (!isJsonObject(given)) return invalidArgument("arguments", "object");
  const found = await findByAlias(context, name);
  if (!found || !isVisibleTo("model", found.tool)) {
    recordRefusal(context, name);
    return errorResult(describe(explain("gateway_search_tool_unknown", { name: truncate(name, 100) })));
  }
  if (outer === "call_read_tool" && found.tool.annotations?.readOnlyHint !== true) {
    recordRefusal(context, name, "not_read_only");
    return errorResult(describe(explain("gateway_tool_not_read_only", { name })));
  }
  return callFoundTool(context, found, { ...params, arguments: given });
}

async function search(context: RequestContext, query: unknown): Promise<JsonObject> {
  if (typeof query !== "string") return invalidArgument("query", "string");
  const connections = await readConnections(context);
  const aliases = new Map(toolsForModels(connections).map(([alias, offered]) => [offered, alias]));
  const matches = searchTools([...aliases.keys()], query, SEARCH_RESULTS);
  const found = { tools: matches.map((offered) => toListedTool(aliases.get(offered) ?? "", offered)) };
  const matched = connections.filter(({ slug }) => matches.some(({ server }) => server === slug));
  const notes =
    matches.length > 0
      ? matched.flatMap((connection) => describeServer(connection) ?? [])
      : [describe(explain("gateway_search_empty"))];
  const content = [JSON.stringify(found), ...notes].map((text) => ({ type: "text", text }));
  return { isError: false, content, structuredContent: found };
}

function invalidArgument(name: string, type: string): JsonObject {
  return errorResult(describe(explain("gateway_param_invalid", { name, type })));
}
