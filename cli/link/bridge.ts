import { randomUUID } from "node:crypto";
import { z } from "zod";
import { withDoubles } from "../../workers/contract/numbers.ts";
import { CliError } from "../errors.ts";
import { type BridgeMessage, type BridgeRequestId, type OpenChannel, parseBridgeMessage } from "./channel.ts";
import type { LinkLogger, LocalServer } from "./local-server.ts";

const METHOD_NOT_FOUND = { code: -32601, message: "Method not found" };
const SLOW_INITIALIZE_MS = 10_000;

const INITIALIZE: BridgeMessage = {
  jsonrpc: "2.0",
  id: "initialize",
  method: "initialize",
  params: {
    protocolVersion: "2025-11-25",
    capabilities: { elicitation: { form: {}, url: {} } },
    clientInfo: { name: "madang-link", version: "1" },
  },
};
const InitializeResult = z.object({ serverInfo: z.object({ name: z.string() }) });

/**
 * A request that the local server is working on. `request` has the id and the progress token that its sender gave it.
 */
interface BridgedRequest {
  request: BridgeMessage;
  session: string | null;
  write(message: BridgeMessage): void;
  end(): void;
}

/**
 * Exposes a stdio or SSE server as Streamable HTTP. The server expects one client, but Madang acts as many, whose
 * request ids collide. So the bridge does the handshake once for all of them, and gives each request a unique id.
 */
export async function openBridge(open: OpenChannel, log: LinkLogger): Promise<LocalServer> {
  const calls = new Map<unknown, BridgedRequest>();
  const tools = new EventTarget();
  const initializeResponse = Promise.withResolvers<BridgeMessage>();
  let lastId = 0;

  const channel = open((message) => {
    if (message.method) return handleServerMessage(message);
    if (message.id === INITIALIZE.id) return initializeResponse.resolve(message);
    const id = withDoubles(message.id);
    const call = calls.get(id);
    calls.delete(id);
    call?.write({ ...message, id: call.request.id });
    call?.end();
  });

  function handleServerMessage(message: BridgeMessage): void {
    const { id, method, params } = message;
    if (method === "notifications/tools/list_changed") tools.dispatchEvent(new Event("change"));
    if (method === "notifications/progress") {
      const call = calls.get(withDoubles(params?.progressToken));
      call?.write({ ...message, params: { ...params, progressToken: call.request.params?._meta?.progressToken } });
    }
    // An elicitation does not say which call it belongs to. All calls are the same user's, and the newest is the
    // likeliest.
    const latestToolCall = [...calls.values()].findLast(({ request }) => request.method === "tools/call");
    if (latestToolCall && (method === "elicitation/create" || method === "notifications/cancelled"))
      latestToolCall.write(message);
    else if (id != null)
      channel.send({ jsonrpc: "2.0", id, ...(method === "ping" ? { result: {} } : { error: METHOD_NOT_FOUND }) });
  }

  function cancel(id: unknown): void {
    const call = calls.get(id);
    if (!call) return;
    calls.delete(id);
    call.end();
    channel.send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } });
  }

  function forward(request: BridgeMessage, session: string | null, signal: AbortSignal): Response {
    const id = ++lastId;
    const events = new ReadableStream<string>({
      start(controller) {
        const write = (message: BridgeMessage) => controller.enqueue(`data: ${JSON.stringify(message)}\n\n`);
        calls.set(id, { request, session, write, end: () => controller.close() });
      },
      cancel: () => void calls.delete(id),
    });
    signal.addEventListener("abort", () => cancel(id));
    channel.send(withRequestId(request, id));
    return new Response(events.pipeThrough(new TextEncoderStream()), {
      headers: { "content-type": "text/event-stream" },
    });
  }

  const slowWarning = setTimeout(
    () => log("Still waiting for its answer to initialize. Does it speak MCP here?"),
    SLOW_INITIALIZE_MS,
  );
  channel.send(INITIALIZE);
  const response = await Promise.race([initializeResponse.promise, channel.ended]).finally(() =>
    clearTimeout(slowWarning),
  );
  if (typeof response === "string") throw new CliError(response);
  // A server that refuses the handshake is taken for a stateless one, which needs none.
  const handshake = response.result;
  if (handshake) channel.send({ jsonrpc: "2.0", method: "notifications/initialized" });

  return {
    name: InitializeResult.safeParse(handshake).data?.serverInfo.name,
    tools,
    ended: channel.ended,
    close: channel.close,
    async fetch({ method, headers, body, signal }) {
      if (method !== "POST") return new Response(null, { status: method === "DELETE" ? 204 : 405 });
      const message = parseBridgeMessage(body);
      if (!message) return new Response("That is not a JSON-RPC message.", { status: 400 });
      const { jsonrpc, id } = message;
      const session = headers.get("mcp-session-id");

      if (handshake && message.method === "initialize") {
        return Response.json({ jsonrpc, id, result: handshake }, { headers: { "mcp-session-id": randomUUID() } });
      }
      if (handshake && message.method === "server/discover")
        return Response.json({ jsonrpc, id, error: METHOD_NOT_FOUND });
      if (message.method && id != null) return forward(message, session, signal);

      if (message.method === "notifications/cancelled") {
        const { requestId } = message.params ?? {};
        cancel(
          [...calls].find(([, call]) => session && call.session === session && call.request.id === requestId)?.[0],
        );
      } else if (message.method !== "notifications/initialized") channel.send(message);
      return new Response(null, { status: 202 });
    },
  };
}

function withRequestId(request: BridgeMessage, id: BridgeRequestId): BridgeMessage {
  const meta = request.params?._meta;
  if (meta?.progressToken === undefined) return { ...request, id };
  return { ...request, id, params: { ...request.params, _meta: { ...meta, progressToken: id } } };
}
