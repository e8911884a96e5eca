import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { JsonObject } from "../../workers/contract/common.ts";
import { withDoubles } from "../../workers/contract/numbers.ts";
import {
  CHAT_CAPABILITIES,
  capabilitiesForEra,
  DEFAULT_CAPABILITIES,
  LIST_CHANGES,
} from "../../workers/contract/protocol/capabilities.ts";
import { CliError } from "../errors.ts";
import { type BridgeMessage, type BridgeRequestId, type OpenChannel, parseBridgeMessage } from "./channel.ts";
import type { LinkLogger, LocalServer } from "./local-server.ts";

const METHOD_NOT_FOUND = { code: -32601, message: "Method not found" };
const SLOW_INITIALIZE_MS = 10_000;

const INITIALIZE_ID = "initialize";
/** The answers that the bridge gives itself, since a server may ask while no call is running. */
const OWN_ANSWERS = new Map([
  ["ping", {}],
  ["roots/list", { roots: [] }],
]);
/** What a server says in the middle of a call that is passed on to Madang, besides progress. */
const MID_CALL_METHODS = [
  "elicitation/create",
  "sampling/createMessage",
  "notifications/cancelled",
  "notifications/message",
];

const RelatedTask = z.object({ "io.modelcontextprotocol/related-task": z.object({ taskId: z.string() }) });
const InvalidHandshake = z.object({ code: z.number().refine((code) => code !== METHOD_NOT_FOUND.code) });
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
  const lists = new EventTarget();
  let initializeResponse = Promise.withResolvers<BridgeMessage>();
  let lastId = 0;

  const channel = open((message) => {
    if (message.method) return handleServerMessage(message);
    if (message.id === INITIALIZE_ID) return initializeResponse.resolve(message);
    const id = withDoubles(message.id);
    const call = calls.get(id);
    calls.delete(id);
    call?.write({ ...message, id: call.request.id });
    call?.end();
  });

  function handleServerMessage(message: BridgeMessage): void {
    const { id, method = "", params } = message;
    if (LIST_CHANGES.has(method)) lists.dispatchEvent(new Event("change"));
    if (method === "notifications/progress") {
      const call = calls.get(withDoubles(params?.progressToken));
      call?.write({ ...message, params: { ...params, progressToken: call.request.params?._meta?.progressToken } });
    }
    const call = MID_CALL_METHODS.includes(method) ? findCallBehind(message) : undefined;
    const result = OWN_ANSWERS.get(method);
    if (call) call.write(message);
    else if (id != null) channel.send({ jsonrpc: "2.0", id, ...(result ? { result } : { error: METHOD_NOT_FOUND }) });
  }

  /**
   * Finds the call that a server's message belongs to. Only a task's messages say so. All calls are the same user's, and
   * the newest is the likeliest.
   */
  function findCallBehind({ params }: BridgeMessage): BridgedRequest | undefined {
    const taskId = RelatedTask.safeParse(params?._meta).data?.["io.modelcontextprotocol/related-task"].taskId;
    const open = [...calls.values()].filter(({ request }) =>
      /^(tools\/call|tasks\/result)$/.test(request.method ?? ""),
    );
    return open.findLast(({ request }) => request.params?.taskId === taskId) ?? open.at(-1);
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
    const events = new ReadableStream<Uint8Array>({
      start(controller) {
        // Node's `TextEncoderStream` goes through a text one character at a time, which is slow for a large result.
        const write = (message: BridgeMessage) =>
          controller.enqueue(Buffer.from(`data: ${JSON.stringify(message)}\n\n`));
        calls.set(id, { request, session, write, end: () => controller.close() });
      },
      cancel: () => void calls.delete(id),
    });
    signal.addEventListener("abort", () => cancel(id));
    channel.send(withRequestId(request, id));
    return new Response(events, { headers: { "content-type": "text/event-stream" } });
  }

  /** Resolves with the server's response, or with the reason why it has ended. */
  function initialize(capabilities: JsonObject): Promise<BridgeMessage | string> {
    initializeResponse = Promise.withResolvers();
    const params = { protocolVersion: "2025-11-25", capabilities, clientInfo: { name: "madang-link", version: "1" } };
    channel.send({ jsonrpc: "2.0", id: INITIALIZE_ID, method: "initialize", params });
    return Promise.race([initializeResponse.promise, channel.ended]);
  }

  const slowWarning = setTimeout(
    () => log("Still waiting for its answer to initialize. Does it speak MCP here?"),
    SLOW_INITIALIZE_MS,
  );
  let response = await initialize(capabilitiesForEra(CHAT_CAPABILITIES, "handshake"));
  // A strict server may refuse a capability that it does not know.
  if (typeof response !== "string" && InvalidHandshake.safeParse(response.error).success) {
    response = await initialize(DEFAULT_CAPABILITIES);
  }
  clearTimeout(slowWarning);
  if (typeof response === "string") throw new CliError(response);
  // A server that refuses the handshake is taken for a stateless one, which needs none.
  const handshake = response.result;
  if (handshake) channel.send({ jsonrpc: "2.0", method: "notifications/initialized" });

  return {
    name: InitializeResult.safeParse(handshake).data?.serverInfo.name,
    lists,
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
