import { isJsonObject } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { Finding, ListRuleName } from "../../contract/market/findings.ts";
import { Tool } from "../../contract/protocol/mcp.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { apiError } from "../../platform/errors.ts";
import { parseLeniently } from "../lenient.ts";
import { type McpClient, sendWithSafeRetries } from "../request.ts";
import { isStateless } from "../versions.ts";
import type { Deadline } from "../wire/deadline.ts";
import { isMethodNotFound } from "../wire/response-error.ts";
import { type ListItems, readList } from "./lists.ts";
import { paramHeaderFault } from "./param-headers.ts";

/** Room for the JSON-RPC message and the event around a page. */
const ENVELOPE_BYTES = 1024;

const REASON_BY_UNIT = {
  pages: "tool_list_over_pages",
  megabytes: "tool_list_over_megabytes",
  items: "tool_list_over_items",
} as const;

export interface ToolList {
  tools: Tool[];
  /** Warnings about what was left out of `tools`, which no later check can see. */
  findings: Finding[];
}

/** Lists a server's tools for an inspection, whose client learns the protocol as the first request opens a session. */
export async function listTools(client: McpClient, deadline: Deadline): Promise<ToolList> {
  const maxBytes = LIMITS.toolListBytes + ENVELOPE_BYTES;
  const { items, exceeded, repeats } = await readList("tools", (params) =>
    sendWithSafeRetries(client, { method: "tools/list", params, maxBytes, deadline }),
  ).catch((error: unknown): ListItems => {
    // Some servers have tools without declaring the capability, so every server is asked for its list.
    const { protocol } = client.endpoint;
    if (isMethodNotFound(error) && protocol && !protocol.capabilities.tools) return { items: [] };
    throw error;
  });
  if (exceeded) {
    throw apiError(REASON_BY_UNIT[exceeded.unit], { limit: exceeded.limit });
  }

  const { protocol } = client.endpoint;
  const list: ToolList = { tools: [], findings: [] };
  const warn = (rule: ListRuleName, explanation: Explanation & { hint: string }, tool?: string) =>
    list.findings.push({ rule, severity: "warning", tool, ...explanation });
  if (repeats) warn("repeated-page", explain("tool_list_repeats"));
  for (const [index, item] of items.entries()) {
    const tool = isJsonObject(item)
      ? parseLeniently(Tool, { ...withoutNulls(item), inputSchema: schemaOf(item) })
      : undefined;
    const fault = tool && protocol && isStateless(protocol) && paramHeaderFault(tool.inputSchema);
    if (!tool?.name) {
      warn("tool-left-out", explain("listed_tool_unnamed", { position: index + 1 }));
    } else if (fault) {
      warn("tool-left-out", fault, tool.name);
    } else {
      list.tools.push(tool);
      if (isJsonObject(item) && (item.outputSchema ?? null) !== null && !tool.outputSchema) {
        warn("output-schema-ignored", explain("output_schema_not_object"), tool.name);
      }
    }
  }
  return list;
}

function withoutNulls(tool: object): object {
  return Object.fromEntries(Object.entries(tool).filter(([, value]) => value !== null));
}

function schemaOf({ inputSchema }: { inputSchema?: unknown }): object {
  return isJsonObject(inputSchema) ? inputSchema : { type: "object" };
}
