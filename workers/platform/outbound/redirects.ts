import { apiError } from "../errors.ts";

/** A request as plain data, so that it can be sent again. */
export interface OutboundRequest {
  url: string;
  method: string;
  headers: Headers;
  body: string | ArrayBuffer | null;
  signal: AbortSignal;
}

const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const MAX_REDIRECTS = 5;

/**
 * Follows redirects manually, so that `send` can check each address. Any header or body may hold a credential, so by
 * default a request goes to another origin only if it has no body, and keeps only its Accept header. With
 * `holdsNoSecret`, the whole request is sent on. With `keepsMethod`, a 303 is returned, since following it would drop
 * the body.
 */
export async function followRedirects(
  first: OutboundRequest,
  send: (request: OutboundRequest) => Promise<Response>,
  { holdsNoSecret = false, keepsMethod = false } = {},
): Promise<Response> {
  let request = first;
  for (let count = 0; count <= MAX_REDIRECTS; count++) {
    const response = await send(request);
    const location = REDIRECT_STATUSES.has(response.status) && response.headers.get("location");
    if (!location || (keepsMethod && response.status === 303)) return response;
    await response.body?.cancel();
    const from = new URL(request.url);
    const to = resolveLocation(location, from);
    request = { ...request, url: to.href, ...(response.status === 303 && { method: "GET", body: null }) };
    if (to.origin === from.origin || holdsNoSecret) continue;
    if (request.body !== null) {
      throw apiError("redirect_to_other_site", { host: from.host, origin: to.origin });
    }
    request.headers = new Headers({ accept: request.headers.get("accept") ?? "*/*" });
  }
  throw apiError("too_many_redirects", { limit: MAX_REDIRECTS });
}

function resolveLocation(location: string, from: URL): URL {
  const to = URL.parse(location, from.href);
  if (!to) {
    throw apiError("redirect_invalid", { host: from.host });
  }
  if (from.protocol !== "https:" || to.protocol !== "http:") return to;
  // A server behind a TLS proxy believes that it speaks http, perhaps on another port.
  if (to.hostname === from.hostname) return new URL(from.origin + to.pathname + to.search);
  throw apiError("redirect_to_http", { host: from.host });
}
