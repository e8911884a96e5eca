import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { logFailure } from "../../platform/errors.ts";
import { sleep } from "../../platform/waits.ts";
import { isStatelessFor } from "../relay/capabilities.ts";
import type { RequestContext } from "../relay/context.ts";
import { type Send, senderFor } from "../relay/send.ts";
import { findConnection } from "../toolbox.ts";

export const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;

/** What a standing stream wants to hear from one server. */
interface Interest {
  /** A filter of `subscriptions/listen`, without its resources. */
  filter: JsonObject;
  /** The resources that the client is subscribed to at present. */
  uris(): string[];
  /** Gets what a 2026 server sends for this watch alone. What an older one sends goes to all streams of the scope. */
  deliver(method: string, params: JsonObject): void;
}

/** The listening to one server on behalf of one standing stream. */
export interface Watch {
  /** Gives the part of the filter that the server honours, once it listens or has first failed to. It never rejects. */
  ready: Promise<JsonObject>;
  /** Whether a change of the subscriptions needs a new watch. A 2026 server takes them all at the start. */
  isStateless: boolean;
  stop(): void;
}

/** Listens to a server until `stop`, and begins again whenever its stream ends. */
export function watchServer(context: RequestContext, slug: string, interest: Interest): Watch {
  const stopped = new AbortController();
  const ready = Promise.withResolvers<JsonObject>();
  const watch: Watch = { ready: ready.promise, isStateless: true, stop: () => stopped.abort() };
  const { signal } = stopped;

  async function listenOnce(): Promise<void> {
    const connection = await findConnection(context, slug);
    if (!connection) return;
    watch.isStateless = isStatelessFor(context.client, connection);
    // The definitions are left out, or they would stay in memory for as long as the stream.
    const send = senderFor(
      { ...context, signal },
      { ...connection, tools: [], prompts: null, resourceTemplates: null },
    );
    await (watch.isStateless
      ? listenStatelessly(send, interest, ready.resolve)
      : listenInSession(send, interest, ready.resolve));
  }

  async function keepListening(): Promise<void> {
    for (let delayMs = FIRST_RETRY_MS; !signal.aborted; delayMs = Math.min(delayMs * 2, LONGEST_RETRY_MS)) {
      const startedAt = Date.now();
      await listenOnce().catch((error: unknown) => signal.aborted || logFailure("Listening to a server failed", error));
      ready.resolve({});
      if (Date.now() - startedAt > LONGEST_RETRY_MS) delayMs = FIRST_RETRY_MS;
      await sleep(delayMs, signal).catch(() => {});
    }
  }

  void keepListening();
  return watch;
}

async function listenStatelessly(
  send: Send,
  interest: Interest,
  onReady: (honoured: JsonObject) => void,
): Promise<void> {
  const uris = interest.uris();
  const notifications = { ...interest.filter, ...(uris.length > 0 && { resourceSubscriptions: uris }) };
  await send(
    "subscriptions/listen",
    { notifications },
    {
      onNotification(method, params) {
        if (method !== ACKNOWLEDGED) interest.deliver(method, params);
        else onReady(isJsonObject(params.notifications) ? params.notifications : {});
      },
    },
  );
}

async function listenInSession(send: Send, interest: Interest, onReady: (honoured: JsonObject) => void): Promise<void> {
  // A session that has expired is replaced only when a request meets its end.
  const ping = await send("ping", {});
  if (ping.kind === "denied") return;
  const listening = send("subscriptions/listen", {});
  const subscribing = interest.uris().map(async (uri) => {
    return (await send("resources/subscribe", { uri })).kind === "result" ? [uri] : [];
  });
  await Promise.all([
    listening,
    Promise.all(subscribing).then((accepted) => onReady({ resourceSubscriptions: accepted.flat() })),
  ]);
}
