import { setTimeout as sleep } from "node:timers/promises";

// Stored URLs are part of revision hashes, sealed credentials and gateway tokens, so these two addresses can never
// change. Their ports are below 32768, where no system takes the ports that it hands out by itself.

/** Madang's `PUBLIC_URL`. */
export const MADANG_URL = "http://127.0.0.1:27461";
/** The origin of the MCP servers, the OAuth provider and the model. */
export const SERVERS_URL = "http://127.0.0.1:27462";

export const PORT_WAIT_MS = 10 * 60_000;

/** Listens on the port of `url`. While another run of these tests has the port, this one waits for its turn. */
export async function whenPortIsFree<Listener>(url: string, listenOn: (port: number) => Promise<Listener>) {
  const port = Number(new URL(url).port);
  const deadline = Date.now() + PORT_WAIT_MS;
  for (;;) {
    try {
      return await listenOn(port);
    } catch (error) {
      if (error.code !== "EADDRINUSE") throw error;
      if (Date.now() > deadline) throw new Error(`The recorded releases need port ${port}. Stop the program on it.`);
      await sleep(200);
    }
  }
}
