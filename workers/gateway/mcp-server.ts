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
import type { Sessions } from "../mcp/sessions.ts";
import { decodeJson, readBytes } from "../platform/body.ts";
import { logFailure } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";
import { cut } from "../platform/text.ts";
import { continuationOf, passQuestions } from "./elicitation.ts";
import { instructionsFor, listedTool, offersOf } from "./offer.ts";
import { passResult } from "./results.ts";
import { answerOverHttp } from "./transport.ts";

const SESSION_HEADER = "mcp-session-id";

/** Whom a request is served for, and the calls that they have running. */
interface Host {
  env: Env;
  userId: string;
  run<Result>(key: string, work: (cancelled: AbortSignal, sessions: Sessions) => Promise<Result>): Promise<Result>;
  cancel(key: string): void;
}

/** Answers one message, of either protocol era, with a server that lives no longer than the answer. */
export async function answerMcp(request: Request, host: Host): Promise<Response> {
  const bytes = await readBytes(request);
  let message: unknown;
  try {
    message = decodeJson(bytes);
  } catch (error) {
    const refusal = { code: ProtocolErrorCode.ParseError, message: error instanceof Error ? error.message : "" };
    return Response.json({ jsonrpc: "2.0", id: null, error: refusal }, { status: 400 });
  }
  const method = isJSONRPCRequest(message) ? message.method : undefined;
  const greets = method === "initialize" || method === "server/discover";
  const instructions = greets ? instructionsFor(await toolbox(host), toolboxUrl(host)) : undefined;
  const server = toolboxServer(host, request.headers.get(SESSION_HEADER), instructions);
  const response = await answerOverHttp(request, message, server);
  // Nothing is stored under it. It keeps apart the request ids of a user's clients, which all count from the start.
  if (isInitializeRequest(message)) response.headers.set(SESSION_HEADER, crypto.randomUUID());
  return response;
}

function toolboxServer(host: Host, session: string | null, instructions: string | undefined): Server {
  const server = new Server(
    { name: "madang", title: "Madang", version: "1" },
    { capabilities: { tools: {} }, instructions },
  );
  const keyOf = (id: RequestId | undefined) => JSON.stringify([session, id]);
  server.setRequestHandler("tools/list", async () => ({
    tools: [...offersOf(await toolbox(host))].map(([name, { tool }]) => listedTool(name, tool)),
  }));
  server.setRequestHandler("tools/call", ({ params }, context) =>
    host.run(keyOf(context.mcpReq.id), async (cancelled, sessions) => {
      const signal = AbortSignal.any([cancelled, context.mcpReq.signal]);
      const result = await relayCall(host, params, context, { signal, sessions });
      return isInputRequiredResult(result) ? result : server.projectCallToolResult(result, undefined);
    }),
  );
  server.setNotificationHandler("notifications/cancelled", ({ params }) => host.cancel(keyOf(params.requestId)));
  return server;
}

async function relayCall(
  host: Host,
  { name, arguments: input = {} }: CallToolRequest["params"],
  context: ServerContext,
  options: { signal: AbortSignal; sessions: Sessions },
): Promise<CallToolResult | InputRequiredResult> {
  const { env, userId } = host;
  const offer = offersOf(await toolbox(host)).get(name);
  if (!offer) {
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      `There is no tool ${cut(name, 100)}. It may be switched off, need approval, or have left the toolbox: see ${toolboxUrl(host)}`,
    );
  }
  const call = {
    tool: offer.tool.name,
    arguments: input,
    continuation: await continuationOf(env, [userId, name], context),
  };
  const progressToken = context.mcpReq._meta?.progressToken;
  const outcome = await callTool(env, offer.connection, call, {
    ...options,
    onProgress(progress) {
      if (progressToken === undefined) return;
      // It fails only when the client has left, which also ends the call.
      context.mcpReq
        .notify({ method: "notifications/progress", params: { ...progress, progressToken } })
        .catch(() => {});
    },
  });
  if (outcome.kind === "result") return passResult(outcome.result);
  if (outcome.kind === "auth") return failure(`${outcome.message} Connect ${offer.server} at ${toolboxUrl(host)}`);
  const questions = await passQuestions(env, [userId, name], context, outcome);
  return (
    questions ??
    failure(
      `This tool has a question for the user that this client cannot show. Use it in Madang: ${settingsOf(env).PUBLIC_URL}`,
    )
  );
}

/** The SDK sends an exception's message to the client, and that of a failed query quotes the query. */
function toolbox({ env, userId }: Host) {
  return resolveConnections(env, userId, null, { clientApproves: true }).catch((error: unknown) => {
    logFailure("The gateway could not read a toolbox", error);
    throw new ProtocolError(ProtocolErrorCode.InternalError, "Madang could not read the toolbox. Try again.");
  });
}

function toolboxUrl({ env }: Host): string {
  return `${settingsOf(env).PUBLIC_URL}/settings`;
}

function failure(text: string): CallToolResult {
  return { isError: true, content: [{ type: "text", text }] };
}
