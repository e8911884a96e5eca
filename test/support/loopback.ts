import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";

/** Serves a fetch handler on a free loopback port. Bodies stream, and `request.signal` aborts when the client leaves. */
export async function listen(handler: Parameters<typeof getRequestListener>[0], port = 0) {
  const server = createServer(getRequestListener(handler, { overrideGlobalObjects: false }));
  // This is longer than workerd keeps an idle connection, so neither side closes one that the other is about to use.
  server.keepAliveTimeout = 60_000;
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

/** Finds a port that was free a moment ago, for a program that must be told its port beforehand. */
export async function freePort() {
  const { url, close } = await listen(() => new Response());
  await close();
  return Number(new URL(url).port);
}
