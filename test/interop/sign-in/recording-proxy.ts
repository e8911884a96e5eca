import { afterAll } from "vitest";
import { freePort, listen } from "../../support/loopback.ts";
import { startListening } from "../start.ts";

export type RecordingProxy = Awaited<ReturnType<typeof startRecordingProxy>>;

/**
 * Starts a reverse proxy on loopback, which is the public address of a program that is to listen on `port`. It shows a
 * test what Madang and the program said to each other, and lets it expire a token without waiting.
 */
export async function startRecordingProxy() {
  const port = await freePort();
  const posts: { url: string; authorization: string | null; body: string; status: number; reply: string }[] = [];
  const bearers = new Set<string>();
  let expired = new Set<string>();

  const listener = await listen(async (request) => {
    const { pathname, search } = new URL(request.url);
    const headers = new Headers(request.headers);
    for (const name of ["connection", "content-length", "transfer-encoding"]) headers.delete(name);
    headers.set("accept-encoding", "identity");
    const authorization = headers.get("authorization");
    if (authorization?.startsWith("Bearer ")) bearers.add(authorization);
    if (expired.has(authorization)) headers.set("authorization", "Bearer expired");

    const body = request.method === "POST" ? await request.text() : undefined;
    const init = { method: request.method, headers, body, redirect: "manual" } as const;
    const response = await fetch(`http://127.0.0.1:${port}${pathname}${search}`, init);
    if (body !== undefined && pathname !== "/mcp") {
      const reply = await response.clone().text();
      posts.push({ url: request.url, authorization, body, status: response.status, reply });
    }
    return new Response(response.body, response);
  });

  return {
    ...listener,
    port,
    /** The POST requests so far, other than those of MCP. */
    posts,
    /** From now on the program gets a bad token in place of each one seen so far, and gives its own refusal. */
    expireAccessTokens() {
      expired = new Set(bearers);
    },
  };
}

/** Starts `COMMAND PORT PUBLIC_URL ARGS...` behind a new proxy. Both end with the test file. */
export async function startBehindProxy(command: string[], ...args: string[]) {
  const proxy = await startRecordingProxy();
  const program = await startListening([...command, String(proxy.port), proxy.url, ...args], proxy.port);
  afterAll(() => Promise.all([program.kill(), proxy.close()]));
  return proxy;
}
