import type { Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import type { Tool } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { recordRefusal } from "../calls/call-entries.ts";
import { offeredTools, readToolCall, relayToolCall, unknownTool } from "../calls/tool-call.ts";
import { requireParamHeaders } from "../http/headers.ts";
import { isStatelessFor } from "../relay/capabilities.ts";
import type { EndpointHandler, RequestContext } from "../relay/context.ts";
import { type RpcFailure, requireString, rpcFailure, unknownMethod } from "../relay/errors.ts";
import { resultOf, rpcErrorOf, toErrorResult, toolboxUrl } from "../relay/outcomes.ts";
import { ASKING_METHODS, relay } from "../relay/relay.ts";
import { subscribe, unsubscribe } from "../streams/subscriptions.ts";
import { findConnection, pinnedList } from "../toolbox.ts";
import { introduceServer } from "./introduction.ts";

/** The methods that a rule or a revision decides. Another spelling of one must not reach a server that would take it. */
const GUARDED_METHOD =
  /^\W*(initialize|(tools|prompts)\W*(call|get|list)|tasks\W*list|resources\W*(read|templates\W*list))\W*$/i;
const GUARDED_LISTS = ["prompts/list", "resources/templates/list", "tasks/list"];

/** One server of a toolbox, under its own names. A method that the gateway does not know is the server's to answer. */
export function transparentEndpoint(slug: string): EndpointHandler {
  return {
    introduce: async (context) => introduceServer(context, await requireEnabledServer(context, slug)),
    async answer(context, method, params) {
      const connection = await findConnection(context, slug);
      if (connection) return answer(context, connection, method, params);
      if (method === "tools/call") recordRefusal(context, readToolCall(params).name);
      throw notInToolbox(context, slug);
    },
  };
}

export async function requireEnabledServer(context: RequestContext, slug: string): Promise<Connection> {
  const connection = await findConnection(context, slug);
  if (connection) return connection;
  throw notInToolbox(context, slug);
}

function notInToolbox(context: RequestContext, slug: string): RpcFailure {
  const explanation = explain("gateway_server_not_in_toolbox", { slug, url: toolboxUrl(context) });
  return rpcFailure("invalidRequest", explanation, { status: 404 });
}

async function answer(
  context: RequestContext,
  connection: Connection,
  method: string,
  params: JsonObject,
): Promise<JsonObject> {
  const isSameEra = context.client.isStateless === isStatelessFor(context.client, connection);
  switch (method) {
    case "ping":
      return {};
    case "tools/list":
      return { tools: offeredTools(connection).map((tool) => (isSameEra ? tool : forOtherEra(context, tool))) };
    case "tools/call":
      return callByOwnName(context, connection, params);
    case "resources/subscribe":
      return subscribe(context, connection, requireString(params.uri, "uri"));
    case "resources/unsubscribe":
      return unsubscribe(context, connection, requireString(params.uri, "uri"));
    case "logging/setLevel":
      // A 2026 server is told the level with each request.
      if (!isSameEra) return {};
  }
  const isMisspelt = GUARDED_METHOD.test(method) && !ASKING_METHODS.has(method) && !GUARDED_LISTS.includes(method);
  // Between the eras Madang follows each task itself, so the client has none to ask about.
  if (isMisspelt || (method.startsWith("tasks/") && !isSameEra)) throw unknownMethod(method);
  return (
    pinnedList(connection, method) ??
    resultOf(context, connection, await relay(context, { connection, method, params }))
  );
}

async function callByOwnName(context: RequestContext, connection: Connection, params: JsonObject): Promise<JsonObject> {
  const { name, input } = readToolCall(params);
  const tool = offeredTools(connection).find((offered) => offered.name === name);
  if (!tool) throw unknownTool(context, name);
  if (context.client.isStateless) requireParamHeaders(context.request.headers, tool, input);
  const outcome = await relayToolCall(context, { connection, tool, params });
  const isServersAnswer = outcome.kind === "result" || rpcErrorOf(outcome);
  return isServersAnswer ? resultOf(context, connection, outcome) : toErrorResult(context, connection, outcome);
}

/** Only 2025 has `execution`, and only 2026 an output schema for something other than an object. */
function forOtherEra({ client }: RequestContext, { execution: _execution, outputSchema, ...tool }: Tool): Tool {
  return client.isStateless || outputSchema?.type === "object" ? { ...tool, outputSchema } : tool;
}
