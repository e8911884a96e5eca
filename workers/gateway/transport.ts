import {
  createMcpHandler,
  isJSONRPCRequest,
  isLegacyRequest,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";

const EVENT_STREAM = "text/event-stream";
/** A client that has left is noticed only when something is written to it. */
const KEEP_ALIVE_MS = 1000;

/** Has `server` answer the request's message. A client that does not ask for an event stream by name gets plain JSON. */
export async function answerOverHttp(request: Request, message: unknown, server: Server): Promise<Response> {
  const streams = request.headers.get("accept")?.toLowerCase().includes(EVENT_STREAM);
  // The SDK refuses a 2025 client that does not name both types, as curl does not.
  const headers = new Headers(request.headers);
  headers.set("accept", `application/json, ${EVENT_STREAM}`);
  const accepting = new Request(request.url, { method: "POST", headers, signal: request.signal });

  // The SDK's handler always streams to a 2025 client.
  if (!streams && (await isLegacyRequest(accepting, message))) {
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    return transport.handleRequest(accepting, { parsedBody: message }).finally(() => server.close());
  }
  const isCall = isJSONRPCRequest(message) && message.method === "tools/call";
  const handler = createMcpHandler(() => server, {
    responseMode: streams && isCall ? "sse" : "json",
    keepAliveMs: KEEP_ALIVE_MS,
    // Its own would warn at each request that JSON leaves no room for progress.
    logger: {},
  });
  return handler.fetch(accepting, { parsedBody: message });
}
