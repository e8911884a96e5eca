import { rootCauseMessage } from "../errors.ts";
import { type LinkLogger, type LocalServer, LocalServerError } from "./local-server.ts";

/** These redirects are followed. A 303 is not, because it says that the request has been carried out. */
const REDIRECT_STATUSES = [301, 302, 307, 308];

/** Opens a Streamable HTTP server, whose requests and responses pass through unchanged. */
export function openHttpServer(target: { url: string; headers: Record<string, string> }, log: LinkLogger): LocalServer {
  async function send(url: URL, init: RequestInit, redirectsLeft: number): Promise<Response> {
    const response = await fetch(url, { ...init, redirect: "manual" }).catch((error: unknown) => {
      if (!init.signal?.aborted) log(`Could not reach ${url.origin}: ${rootCauseMessage(error)}`);
      throw new LocalServerError("linked_server_down");
    });
    if (response.status < 300 || (response.status >= 400 && response.status !== 401)) return response;
    await response.body?.cancel();
    if (response.status === 401) {
      throw new LocalServerError("linked_server_wants_credentials");
    }
    // Redirects within the origin are followed, because frameworks use them to add or drop a slash. Another origin is
    // not what the user chose to link.
    const location = REDIRECT_STATUSES.includes(response.status) && response.headers.get("location");
    const next = location ? URL.parse(location, url.href) : null;
    if (next?.origin === url.origin && redirectsLeft > 0) return send(next, init, redirectsLeft - 1);
    throw new LocalServerError("linked_server_redirects");
  }

  return {
    fetch({ method, headers, body, signal }) {
      for (const [name, value] of Object.entries(target.headers)) headers.set(name, value);
      return send(new URL(target.url), { method, headers, body: method === "POST" ? body : null, signal }, 3);
    },
    lists: new EventTarget(),
    ended: new Promise(() => {}),
    close: async () => {},
  };
}
