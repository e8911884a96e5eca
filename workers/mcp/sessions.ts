import { createHash } from "node:crypto";
import type { JsonObject } from "../contract/common.ts";
import { unlessAborted } from "../platform/waits.ts";
import { negotiate } from "./negotiate.ts";
import { castsDoubt, isExpiry, suggestsOtherProtocol } from "./staleness.ts";
import type { Endpoint, Protocol, SessionStore } from "./types.ts";
import { isStateless } from "./versions.ts";
import { type Channel, openChannel, type Rpc } from "./wire/channel.ts";
import { withDeadline } from "./wire/deadline.ts";
import { Refusal } from "./wire/refusal.ts";

const HANDSHAKE_MS = 60_000;

/** One user's channels during one request or turn. It holds open I/O, so it must not be shared beyond that. */
export interface Sessions {
  /** Makes the channel for a call, unless there is one. */
  prepare(endpoint: Endpoint): Promise<void>;
  /** Sends a request, and once more only if the server refused it unrun because its session or protocol is gone. */
  send(endpoint: Endpoint, rpc: Rpc): Promise<JsonObject>;
  /** Closes the streams, until the next `send`. Sessions that no store keeps are ended at their servers too. */
  close(): Promise<void>;
}

interface Saved {
  protocol: Protocol;
  sessionId?: string;
  streamless: boolean;
}

/** The current channel to a server, or the promise of it. */
interface Slot {
  ready: Promise<Channel>;
  channel?: Channel;
}

export function openSessions(store?: SessionStore): Sessions {
  const slots = new Map<string, Slot>();
  const retired = new Set<Channel>();
  let closing = new AbortController();

  function save(key: string, { protocol, sessionId, stream }: Channel): void {
    store?.set(key, JSON.stringify({ protocol, sessionId, streamless: stream === "unsupported" } satisfies Saved));
  }

  function listen(key: string, endpoint: Endpoint, channel: Channel): void {
    channel.listen(endpoint, () => slots.get(key)?.channel === channel && save(key, channel));
  }

  /** The handshake belongs to no one call, so that stopping one does not fail the others. */
  function greet(key: string, endpoint: Endpoint, protocol: Protocol | null | undefined, listens: boolean) {
    const { signal } = closing;
    const onSession = listens ? (channel: Channel) => listen(key, endpoint, channel) : undefined;
    const ready = withDeadline(endpoint.url, { timeoutMs: HANDSHAKE_MS, signal }, (deadline) =>
      negotiate({ endpoint, deadline, onSession }, protocol),
    ).then(
      ({ channel }) => {
        slot.channel = channel;
        if (signal.aborted) channel.closing.abort();
        save(key, channel);
        if (!sameProtocol(channel.protocol, endpoint.protocol)) endpoint.onProtocol?.(channel.protocol);
        return channel;
      },
      (error: unknown) => {
        if (slots.get(key) === slot) slots.delete(key);
        throw error;
      },
    );
    const slot: Slot = { ready };
    slots.set(key, slot);
    return ready;
  }

  function resume(key: string, endpoint: Endpoint, { protocol, sessionId, streamless }: Saved): Promise<Channel> {
    const { signal } = closing;
    const ready = openChannel(endpoint, protocol, sessionId).then(async (channel) => {
      await channel.resume();
      slot.channel = channel;
      if (streamless) channel.stream = "unsupported";
      if (signal.aborted) channel.closing.abort();
      return channel;
    });
    const slot: Slot = { ready };
    slots.set(key, slot);
    return ready;
  }

  function channelFor(key: string, endpoint: Endpoint, listens: boolean): Promise<Channel> {
    const slot = slots.get(key);
    if (slot && !slot.channel?.closing.signal.aborted) return slot.ready;
    const stored = store?.get(key);
    const saved: Saved | undefined = stored ? JSON.parse(stored) : undefined;
    const protocol = saved?.protocol ?? endpoint.protocol;
    // An HTTP+SSE session ends with its stream, so only its protocol is of use later.
    if (!protocol || !(isStateless(protocol) || (saved && protocol.transport === "http"))) {
      return greet(key, endpoint, protocol, listens);
    }
    return resume(key, endpoint, saved ?? { protocol, streamless: false });
  }

  /** Has the next request shake hands again. The stale channel stays open for the calls that are still on it. */
  function retire(key: string, stale: Channel): void {
    if (slots.get(key)?.channel !== stale) return;
    slots.delete(key);
    retired.add(stale);
    store?.set(key, undefined);
  }

  /** A server that fails every call would otherwise be left with an open stream for each. */
  function closeIdle(): void {
    for (const channel of retired) {
      if (channel.isBusy()) continue;
      channel.closing.abort();
      retired.delete(channel);
    }
  }

  /** The first of several parallel calls to find a channel stale replaces it for all. */
  function replace(key: string, endpoint: Endpoint, stale: Channel, listens: boolean): Promise<Channel> {
    retire(key, stale);
    return slots.get(key)?.ready ?? greet(key, endpoint, stale.protocol, listens);
  }

  return {
    async prepare(endpoint) {
      // A warm-up that comes too late would open a stream that nobody closes.
      if (closing.signal.aborted) return;
      const key = keyOf(endpoint);
      listen(key, endpoint, await channelFor(key, endpoint, true));
    },

    async send(endpoint, rpc) {
      if (closing.signal.aborted) closing = new AbortController();
      const key = keyOf(endpoint);
      const { signal } = rpc.deadline;
      const listens = rpc.method === "tools/call";
      const sendOn = (channel: Channel) => {
        rpc.deadline.touch();
        if (listens) listen(key, endpoint, channel);
        return channel.request(endpoint, rpc);
      };
      const channel = await unlessAborted(channelFor(key, endpoint, listens), signal);
      try {
        return await sendOn(channel);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const expired = isExpiry(error, channel);
        if (!expired && !suggestsOtherProtocol(error, channel, rpc.method)) {
          if (castsDoubt(error, channel)) retire(key, channel);
          throw error;
        }
        const next = await unlessAborted(replace(key, endpoint, channel, listens), signal);
        if (!expired && sameProtocol(next.protocol, channel.protocol)) throw error;
        return await sendOn(next);
      } finally {
        closeIdle();
      }
    },

    async close() {
      const open = [...slots.values()];
      slots.clear();
      closing.abort();
      for (const channel of [...retired, ...open.map((slot) => slot.channel)]) channel?.closing.abort();
      retired.clear();
      if (!store) await Promise.all(open.map(({ channel }) => channel?.end()));
    },
  };
}

/** A session belongs to the credentials that it was made with. */
function keyOf({ url, headers = {} }: Endpoint): string {
  const secrets = Object.entries(headers).sort();
  return secrets.length ? `${url} ${createHash("sha256").update(JSON.stringify(secrets)).digest("base64url")}` : url;
}

function sameProtocol(a: Protocol, b: Protocol | null | undefined): boolean {
  return a.transport === b?.transport && a.version === b.version;
}
