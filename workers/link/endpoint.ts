import { filterMcpHeaders, isLinkUrl } from "../contract/link.ts";
import { ApiError, apiError } from "../platform/errors.ts";

export function linkUrl(userId: string, name: string): string {
  return `link://${userId}/${name}`;
}

export function ownerOfLink(url: string): string {
  return new URL(url).host;
}

/** Disconnects the `madang link` command that serves this stored URL. It does nothing for a URL that is not a link's. */
export async function closeLink(env: Env, url: string, reason: string): Promise<void> {
  if (isLinkUrl(url)) await env.LINK.getByName(url).dismiss(reason);
}

/**
 * Returns the URL and the `fetch` by which the MCP client reaches a linked server. The URL is in a domain that never
 * resolves, so it works only with this `fetch`.
 */
export function linkEndpoint(
  env: Env,
  storedUrl: string,
): { url: string; fetch: (request: Request) => Promise<Response> } {
  const url = `https://${storedUrl.split("/").at(-1)}.link.invalid/mcp`;

  async function fetch(request: Request): Promise<Response> {
    const { method, signal } = request;
    if (request.url.split("?")[0] !== url) return new Response(null, { status: 404 });
    if (method !== "GET" && method !== "POST" && method !== "DELETE") return new Response(null, { status: 405 });
    const body = await request.text();
    signal.throwIfAborted();

    const id = crypto.randomUUID();
    const relay = env.LINK.getByName(storedUrl);
    // Neither an abort signal nor a cancelled body reliably reaches a Durable Object, so the relay is told explicitly.
    const cancel = () => relay.cancel(id).catch(() => {});
    const cleanUp = () => signal.removeEventListener("abort", cancel);
    signal.addEventListener("abort", cancel);

    const response = await relay
      .send({ type: "request", id, method, headers: filterMcpHeaders(request.headers), body })
      .catch(() => null);
    if (response instanceof Response && response.body)
      return new Response(forwardBody(response.body, { signal, cancel, cleanUp }), response);
    cleanUp();
    signal.throwIfAborted();
    if (response instanceof Response) return response;
    throw response ? new ApiError(response) : apiError("link_broken");
  }

  return { url, fetch };
}

/** Passes a response body on, and cancels the relayed request if the reader cancels the body. */
function forwardBody(
  body: ReadableStream<Uint8Array>,
  { signal, cancel, cleanUp }: { signal: AbortSignal; cancel: () => Promise<void>; cleanUp: () => void },
): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  return new ReadableStream({
    async pull(controller) {
      const chunk = await reader.read().catch(() => null);
      if (chunk && !chunk.done) return controller.enqueue(chunk.value);
      cleanUp();
      // As in `guardBody`, the lock is released because workerd never frees a failed body while a reader holds it.
      reader.releaseLock();
      if (!chunk) throw signal.aborted ? signal.reason : apiError("link_broken");
      controller.close();
    },
    async cancel() {
      cleanUp();
      await Promise.allSettled([reader.cancel(), cancel()]);
    },
  });
}
