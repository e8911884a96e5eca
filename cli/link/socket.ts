import { setTimeout as sleep } from "node:timers/promises";
import { CLOSE_NO_RECONNECT, HEARTBEAT } from "../../workers/contract/link.ts";
import { apiUrl } from "../../workers/contract/routes/calls.ts";
import { ApiResponseError, callMadang, type MadangEndpoint } from "../api.ts";
import { CliError, rootCauseMessage } from "../errors.ts";
import { formatCount } from "../terminal.ts";
import type { LinkLogger, LocalServer } from "./local-server.ts";
import { openTunnel } from "./tunnel.ts";

const MAX_RECONNECT_DELAY_MS = 15_000;

interface LinkOptions {
  madang: MadangEndpoint;
  name: string;
  /** The display name, if the user gave one. */
  title?: string;
  server: LocalServer;
  log: LinkLogger;
  /** Aborting closes the link. */
  signal: AbortSignal;
}

/** Keeps a server linked, reconnecting as needed, until `signal` aborts or Madang refuses the link permanently. */
export async function keepLinked(link: LinkOptions): Promise<void> {
  const { madang, log, signal } = link;
  for (let failures = 0; !signal.aborted; failures++) {
    const { opened, fatalReason } = await runConnection(link);
    if (fatalReason) throw new CliError(fatalReason);
    if (signal.aborted) return;
    if (opened) failures = 0;
    if (failures === 0)
      log(`${opened ? "Lost the connection" : "Could not open a WebSocket"} to Madang. Trying again.`);
    // A WebSocket does not say why it was refused, so an API request checks whether the token is still valid.
    if (!opened) await callMadang(madang, "GET /me").catch(rethrowIfUnauthenticated);
    const pause = Math.min(500 * 2 ** failures, MAX_RECONNECT_DELAY_MS) * (0.5 + Math.random() / 2);
    await sleep(pause, null, { signal }).catch(() => {});
  }
}

function rethrowIfUnauthenticated(error: unknown): void {
  if (error instanceof ApiResponseError && error.code === "unauthenticated") throw error;
}

/** Runs one WebSocket connection until it ends. If the result has a `fatalReason`, the link must not reconnect. */
async function runConnection(link: LinkOptions): Promise<{ opened: boolean; fatalReason?: string }> {
  const { madang, name, server } = link;
  const path = apiUrl("GET /links/{name}/socket", { params: { name } });
  const socket = new WebSocket(madang.url.replace(/^http/, "ws") + path, {
    headers: { authorization: `Bearer ${madang.token}` },
  });
  const closed = new AbortController();
  const signal = AbortSignal.any([link.signal, closed.signal]);
  const ended = Promise.withResolvers<string | undefined>();
  const send = (text: string) => socket.readyState === WebSocket.OPEN && socket.send(text);
  const receive = openTunnel(server, (frame) => send(JSON.stringify(frame)), signal);
  let [opened, isAlive] = [false, true];

  const heartbeat = setInterval(() => {
    if (!isAlive) ended.resolve(undefined);
    isAlive = false;
    send(HEARTBEAT.ping);
  }, HEARTBEAT.everyMs);
  socket.onopen = () => {
    opened = true;
    send(HEARTBEAT.ping);
    syncTools(link, signal).catch((error: unknown) => ended.resolve(rootCauseMessage(error)));
  };
  socket.onmessage = ({ data }) => {
    isAlive = true;
    if (data !== HEARTBEAT.pong) receive(String(data));
  };
  socket.onclose = ({ code, reason }) => ended.resolve(code === CLOSE_NO_RECONNECT ? reason : undefined);
  // An error after the opening is followed by a close, which has the code.
  socket.onerror = () => opened || ended.resolve(undefined);
  signal.addEventListener("abort", () => ended.resolve(undefined));

  const fatalReason = await ended.promise;
  clearInterval(heartbeat);
  closed.abort();
  socket.close();
  return { opened, fatalReason };
}

/** Asks Madang to list the server's tools, retrying until that works, and asks again whenever a list changes. */
async function syncTools({ madang, name, title, server, log }: LinkOptions, signal: AbortSignal): Promise<void> {
  let [stale, lastStatus] = [true, ""];
  server.lists.addEventListener("change", () => (stale = true), { signal });
  while (!signal.aborted) {
    let pause = 1000;
    if (stale) {
      stale = false;
      const status = await callMadang(madang, "PUT /links/{name}", {
        params: { name },
        body: { name: title?.slice(0, 100) },
      }).then(
        ({ slug, tools }) => `Linked with ${formatCount(tools.length, "tool")}: ${madang.url}/servers/${slug}`,
        (error: unknown) => {
          rethrowIfUnauthenticated(error);
          [stale, pause] = [true, 5000];
          return `Not linked yet. ${rootCauseMessage(error)}`;
        },
      );
      if (status !== lastStatus && !signal.aborted) log(status);
      lastStatus = status;
    }
    await sleep(pause, null, { signal }).catch(() => {});
  }
}
