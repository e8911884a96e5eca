import {
  createMcpHandler,
  isJSONRPCRequest,
  isLegacyRequest,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";

const EVENT_STREAM = "text/event-stream";
/** The keep-alive is frequent because a client's disconnect is noticed only when something is written to it. */
const KEEP_ALIVE_MS = 1000;

/** Has `server` answer the message. A client that does not ask for an event stream by name gets plain JSON. */
export async function respondOverHttp(request: Request, message: unknown, server: Server): Promise<Response> {
  const wantsStream = request.headers.get("accept")?.toLowerCase().includes(EVENT_STREAM);
  // The SDK refuses a 2025 client that does not accept both types by name, and curl names neither.
  const headers = new Headers(request.headers);
  headers.set("accept", `application/json, ${EVENT_STREAM}`);
  // The body has been read as JSON already, whatever type it was sent as.
  headers.set("content-type", "application/json");
  const sdkRequest = new Request(request.url, { method: "POST", headers, signal: request.signal });

  // The SDK's handler always streams to a 2025 client, so a JSON response needs the transport itself.
  if (!wantsStream && (await isLegacyRequest(sdkRequest, message))) {
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    return transport.handleRequest(sdkRequest, { parsedBody: message }).finally(() => server.close());
  }
  const isCall = isJSONRPCRequest(message) && message.method === "tools/call";
  const handler = createMcpHandler(() => server, {
    responseMode: wantsStream && isCall ? "sse" : "json",
    keepAliveMs: KEEP_ALIVE_MS,
    // The default logger would warn on each request that a JSON response cannot carry progress.
    logger: {},
  });
  return handler.fetch(sdkRequest, { parsedBody: message });
}
