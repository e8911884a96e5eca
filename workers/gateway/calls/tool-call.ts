import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import type { Tool } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { RPC_CODES } from "../../mcp/wire/messages.ts";
import { truncate } from "../../platform/text.ts";
import { holdUnlessApproved } from "../approvals/hold.ts";
import { isStatelessFor } from "../relay/capabilities.ts";
import type { RequestContext } from "../relay/context.ts";
import { invalidParam, type RpcFailure, requireString, rpcFailure } from "../relay/errors.ts";
import { type Outcome, toolboxUrl } from "../relay/outcomes.ts";
import { relay } from "../relay/relay.ts";
import { findConnection } from "../toolbox.ts";
import { recordCall, recordIfHeld, recordRefusal } from "./call-entries.ts";

/** A call of one of `offeredTools`. `params` are those of `tools/call`, with the arguments that the server is to get. */
interface ToolCall {
  connection: Connection;
  tool: Tool;
  params: JsonObject;
}

/** The tools that a client may call. Where approval is left to the client, nobody answers for a tool that must ask. */
export function offeredTools({ tools, asks, clientApproves }: Connection): Tool[] {
  return clientApproves ? tools.filter(({ name }) => !asks.includes(name)) : tools;
}

/**
 * Every tool call at the gateway passes here, from any endpoint and in any mode. `context.caller` has the caller and
 * the toolbox. A 2026 client that answers a 2026 server's questions passes again, with a `requestState`,
 * unless the call needed approval.
 */
export async function relayToolCall(context: RequestContext, { connection, tool, params }: ToolCall): Promise<Outcome> {
  const { scope, client } = context;
  const named = { ...params, name: tool.name };
  const needsApproval = connection.asks.includes(tool.name);
  const held =
    needsApproval &&
    (await recordIfHeld(context, connection, tool.name, holdUnlessApproved(context, connection, named)));
  if (held) return held;
  if (!isStatelessFor(client, connection) && !scope.calledServers.has(connection.slug)) {
    scope.calledServers.add(connection.slug);
    for (const listener of scope.listeners) void listener.updateWatches();
  }
  const request = { connection, method: "tools/call", params: named, isApproved: needsApproval };
  return recordCall(context, request, () =>
    relay({ ...context, ask: askWhileOffered(context, connection, tool) }, request),
  );
}

/** A person may take minutes to answer. If the tool has been withdrawn meanwhile, the answer does not reach it. */
function askWhileOffered(context: RequestContext, { slug }: Connection, tool: Tool): RequestContext["ask"] {
  return async (request, signal) => {
    const answer = await context.ask(request, signal);
    if (!answer) return null;
    const current = await findConnection(context, slug);
    if (current && offeredTools(current).some(({ name }) => name === tool.name)) return answer;
    return { error: { code: RPC_CODES.internalError, message: explain("gateway_tool_withdrawn").message } };
  };
}

export function readToolCall({ name, arguments: input = {} }: JsonObject): { name: string; input: JsonObject } {
  if (!isJsonObject(input)) throw invalidParam("arguments", "object");
  return { name: requireString(name, "name"), input };
}

/** Records the call of a tool that the endpoint does not offer, and gives the error to throw. */
export function unknownTool(context: RequestContext, name: string): RpcFailure {
  recordRefusal(context, name);
  const values = { name: truncate(name, 100), url: toolboxUrl(context) };
  return rpcFailure("invalidParams", explain("gateway_tool_unknown", values));
}
