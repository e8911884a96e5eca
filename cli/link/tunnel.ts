import { filterMcpHeaders, type LinkRequest, RequestFrame, type ResponseFrame } from "../../workers/contract/link.ts";
import { type LocalServer, LocalServerError } from "./local-server.ts";

const CHUNK_BYTES = 64 * 1024;

/**
 * Forwards Madang's request frames to a local server, and sends its responses back as frames. Returns the handler for
 * incoming frames. Aborting `signal` cancels all open requests.
 */
export function openTunnel(
  server: Pick<LocalServer, "fetch">,
  send: (frame: ResponseFrame) => void,
  signal: AbortSignal,
): (text: string) => void {
  const pending = new Map<string, AbortController>();
  signal.addEventListener("abort", () => {
    for (const exchange of pending.values()) exchange.abort();
  });

  async function forwardRequest({ id, method, headers, body }: LinkRequest): Promise<void> {
    const exchange = new AbortController();
    pending.set(id, exchange);
    try {
      const response = await server.fetch({
        method,
        headers: new Headers(filterMcpHeaders(headers)),
        body,
        signal: exchange.signal,
      });
      send({ type: "head", id, status: response.status, headers: filterMcpHeaders(response.headers) });
      const decoder = new TextDecoder();
      for await (const bytes of response.body ?? []) {
        for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
          send({ type: "chunk", id, text: decoder.decode(bytes.subarray(at, at + CHUNK_BYTES), { stream: true }) });
        }
      }
      send({ type: "end", id });
    } catch (error) {
      const { problem } = error instanceof LocalServerError ? error : new LocalServerError("linked_server_failed");
      if (!exchange.signal.aborted) send({ type: "failure", id, ...problem });
    } finally {
      pending.delete(id);
    }
  }

  return (text) => {
    const frame = parseFrame(text);
    if (frame?.type === "request") void forwardRequest(frame);
    if (frame?.type === "cancel") pending.get(frame.id)?.abort();
  };
}

/** Returns null for an unknown frame, which a newer Madang may send. */
function parseFrame(text: string): RequestFrame | null {
  try {
    return RequestFrame.parse(JSON.parse(text));
  } catch {
    return null;
  }
}
