import { messageOf } from "../failure.ts";
import { type LocalServer, type Log, Unanswered } from "./local.ts";

/** Not 303, which says that the request has been carried out. */
const MOVED = [301, 302, 307, 308];

/** A Streamable HTTP server, whose exchanges pass through as they are. */
export function openHttp(target: { url: string; headers: Record<string, string> }, log: Log): LocalServer {
  async function send(url: URL, init: RequestInit, redirectsLeft: number): Promise<Response> {
    const response = await fetch(url, { ...init, redirect: "manual" }).catch((error: unknown) => {
      if (!init.signal?.aborted) log(`Could not reach ${url.origin}: ${messageOf(error)}`);
      throw new Unanswered("The linked server does not answer.", "Start it on the machine where madang link runs.");
    });
    if (response.status < 300 || (response.status >= 400 && response.status !== 401)) return response;
    await response.body?.cancel();
    if (response.status === 401) {
      throw new Unanswered(
        "The linked server wants credentials.",
        'Give them to madang link, as --header "Name: value".',
      );
    }
    // Frameworks redirect to add or drop a slash. Another origin is not what the user chose to link.
    const location = MOVED.includes(response.status) && response.headers.get("location");
    const next = location ? URL.parse(location, url.href) : null;
    if (next?.origin === url.origin && redirectsLeft > 0) return send(next, init, redirectsLeft - 1);
    throw new Unanswered("The linked server redirects elsewhere.", "Link the address that it redirects to.");
  }

  return {
    fetch({ method, headers, body, signal }) {
      for (const [name, value] of Object.entries(target.headers)) headers.set(name, value);
      return send(new URL(target.url), { method, headers, body: method === "POST" ? body : null, signal }, 3);
    },
    tools: new EventTarget(),
    ended: new Promise(() => {}),
    close: async () => {},
  };
}
