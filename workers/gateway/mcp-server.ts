import {
  type CallToolRequest,
  type CallToolResult,
  type InputRequiredResult,
  isInitializeRequest,
  isInputRequiredResult,
  isJSONRPCRequest,
  ProtocolError,
  ProtocolErrorCode,
  type RequestId,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { callTool } from "../bindings/call.ts";
import { resolveConnections } from "../bindings/connections.ts";
import type { Sessions } from "../mcp/session/sessions.ts";
import { renameKeys } from "../models/schemas/adapt.ts";
import { parseJsonBody, readRequestBody } from "../platform/body.ts";
import { logFailure } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";
import { truncate } from "../platform/text.ts";
import type { GatewayCaller } from "./caller.ts";
import { readContinuation, toInputRequired } from "./elicitation.ts";
import { toSdkMessage } from "./messages.ts";
import { fitToSchema, projectResult, toClientResult } from "./results.ts";
import { toListedInput, toListedOutput } from "./schemas.ts";
import { buildInstructions, exposeTools, toListedTool } from "./tool-list.ts";
import { respondOverHttp } from "./transport.ts";

const SESSION_HEADER = "mcp-session-id";

/** What `GatewayObject` gives a request: its user, and the means to run and cancel that user's calls. */
interface GatewayContext {
  env: Env;
  caller: GatewayCaller;
  run<Result>(key: string, work: (cancelled: AbortSignal, sessions: Sessions) => Promise<Result>): Promise<Result>;
  cancel(key: string): void;
}

/** Answers one MCP message of either protocol era, using an SDK server that is created for this message alone. */
export async function handleMcpRequest(request: Request, gateway: GatewayContext): Promise<Response> {
  const bytes = await readRequestBody(request);
  let message: unknown;
  try {
    message = toSdkMessage(parseJsonBody(bytes));
  } catch (error) {
    const parseError = { code: ProtocolErrorCode.ParseError, message: error instanceof Error ? error.message : "" };
    return Response.json({ jsonrpc: "2.0", id: null, error: parseError }, { status: 400 });
  }
  const method = isJSONRPCRequest(message) ? message.method : undefined;
  const needsInstructions = method === "initialize" || method === "server/discover";
  const instructions = needsInstructions
    ? buildInstructions(await readConnections(gateway), toolboxUrl(gateway))
    : undefined;
  const server = createToolboxServer(gateway, request.headers.get(SESSION_HEADER), instructions);
  const response = await respondOverHttp(request, message, server);
  // Nothing is stored under this session id. It only tells apart the request ids of a user's clients, each of which
  // numbers its requests from the start.
  if (isInitializeRequest(message)) response.headers.set(SESSION_HEADER, crypto.randomUUID());
  return response;
}

function createToolboxServer(
  gateway: GatewayContext,
  session: string | null,
  instructions: string | undefined,
): Server {
  const server = new Server(
    { name: "madang", title: "Madang", version: "1" },
    { capabilities: { tools: {} }, instructions },
  );
  const callKey = (id: RequestId | undefined) => JSON.stringify([session, id]);
  server.setRequestHandler("tools/list", async () => ({
    tools: [...exposeTools(await readConnections(gateway))].map(([name, { tool }]) => toListedTool(name, tool)),
  }));
  server.setRequestHandler("tools/call", ({ params }, context) =>
    gateway.run(callKey(context.mcpReq.id), async (cancelled, sessions) => {
      // A stateless client cancels a call by leaving. From a 2025 client, a lost connection must not be taken so.
      const { envelope, signal: left } = context.mcpReq;
      const signal = envelope ? AbortSignal.any([cancelled, left]) : cancelled;
      const result = await relayCall(gateway, params, context, { signal, sessions });
      return isInputRequiredResult(result) ? result : projectResult(server, result);
    }),
  );
  server.setNotificationHandler("notifications/cancelled", ({ params }) => gateway.cancel(callKey(params.requestId)));
  return server;
}

async function relayCall(
  gateway: GatewayContext,
  { name, arguments: input = {} }: CallToolRequest["params"],
  context: ServerContext,
  options: { signal: AbortSignal; sessions: Sessions },
): Promise<CallToolResult | InputRequiredResult> {
  const { env } = gateway;
  const { userId } = gateway.caller;
  const exposed = exposeTools(await readConnections(gateway)).get(name);
  if (!exposed) {
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      `There is no tool ${truncate(name, 100)}. It may be switched off, need approval, or have left the toolbox: see ${toolboxUrl(gateway)}`,
    );
  }
  const call = {
    tool: exposed.tool.name,
    arguments: renameKeys(input, toListedInput(exposed.tool).renamed),
    continuation: await readContinuation(env, [userId, name], context),
  };
  const progressToken = context.mcpReq._meta?.progressToken;
  const outcome = await callTool(env, exposed.connection, call, {
    ...options,
    onProgress(progress) {
      if (progressToken === undefined) return;
      // The notification fails only when the client has disconnected.
      context.mcpReq
        .notify({ method: "notifications/progress", params: { ...progress, progressToken } })
        .catch(() => {});
    },
  });
  if (outcome.kind === "result") return fitToSchema(toClientResult(outcome.result), toListedOutput(exposed.tool));
  if (outcome.kind === "auth")
    return errorResult(`${outcome.message} Connect ${exposed.server} at ${toolboxUrl(gateway)}`);
  const inputRequired = await toInputRequired(env, [userId, name], context, outcome);
  return (
    inputRequired ??
    errorResult(
      `This tool has a question for the user that this client cannot show. Use it in Madang: ${settingsOf(env).PUBLIC_URL}`,
    )
  );
}

/**
 * Reads the user's toolbox. A failure is replaced by a generic error, because the SDK sends an exception's message to
 * the client, and a failed query's message quotes the query.
 */
function readConnections({ env, caller: { toolbox, server } }: GatewayContext) {
  const clientApproves = toolbox.gatewayApproval === "client";
  return resolveConnections(env, { ...toolbox, clientApproves }, null).then(
    (connections) => connections.filter(({ slug }) => server === null || slug === server),
    (error: unknown) => {
      logFailure("The gateway could not read a toolbox", error);
      throw new ProtocolError(ProtocolErrorCode.InternalError, "Madang could not read the toolbox. Try again.");
    },
  );
}

function toolboxUrl({ env }: GatewayContext): string {
  return `${settingsOf(env).PUBLIC_URL}/settings`;
}

function errorResult(text: string): CallToolResult {
  return { isError: true, content: [{ type: "text", text }] };
}
