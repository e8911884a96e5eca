import { createHash } from "node:crypto";
import type { JsonObject } from "../contract/common.ts";
import { unlessAborted } from "../platform/waits.ts";
import { negotiate } from "./negotiate.ts";
import { isSessionExpired, maySessionBeLost, suggestsOtherProtocol } from "./staleness.ts";
import type { Endpoint, Protocol, SessionStore } from "./types.ts";
import { isStateless } from "./versions.ts";
import { type McpChannel, openChannel, type RpcRequest } from "./wire/channel.ts";
import { withDeadline } from "./wire/deadline.ts";
import { ResponseError } from "./wire/response-error.ts";

const HANDSHAKE_TIMEOUT_MS = 60_000;

/** One user's channels during one request or turn. It holds open I/O, so it must not be shared beyond that. */
export interface Sessions {
  /** Opens the channel for a call ahead of time, unless it is already open. */
  prepare(endpoint: Endpoint): Promise<void>;
  /**
   * Sends a request. It is sent once more only if the server did not run it, because its session expired or its
   * protocol changed.
   */
  send(endpoint: Endpoint, rpc: RpcRequest): Promise<JsonObject>;
  /**
   * Closes the streams; a later `send` opens them again. Without a `SessionStore`, it also ends the sessions at their
   * servers.
   */
  close(): Promise<void>;
}

/** A session as it is kept in the `SessionStore`. */
interface SavedSession {
  protocol: Protocol;
  sessionId?: string;
  /** Whether the server has refused the standalone stream, which is then not asked for again. */
  streamless: boolean;
}

/** The current channel to a server, or the promise of it. */
interface ChannelSlot {
  ready: Promise<McpChannel>;
  channel?: McpChannel;
}

export function openSessions(store?: SessionStore): Sessions {
  const slots = new Map<string, ChannelSlot>();
  const retired = new Set<McpChannel>();
  let closing = new AbortController();

  function save(key: string, { protocol, sessionId, stream }: McpChannel): void {
    store?.set(
      key,
      JSON.stringify({ protocol, sessionId, streamless: stream === "unsupported" } satisfies SavedSession),
    );
  }

  function listen(key: string, endpoint: Endpoint, channel: McpChannel): void {
    channel.listen(endpoint, () => slots.get(key)?.channel === channel && save(key, channel));
  }

  /**
   * Opens a channel with a handshake. The handshake has its own deadline, so that stopping one call does not fail the
   * others.
   */
  function connect(key: string, endpoint: Endpoint, protocol: Protocol | null | undefined, opensStream: boolean) {
    const { signal } = closing;
    const onSession = opensStream ? (channel: McpChannel) => listen(key, endpoint, channel) : undefined;
    const ready = withDeadline(endpoint.url, { timeoutMs: HANDSHAKE_TIMEOUT_MS, signal }, (deadline) =>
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
    const slot: ChannelSlot = { ready };
    slots.set(key, slot);
    return ready;
  }

  function resume(
    key: string,
    endpoint: Endpoint,
    { protocol, sessionId, streamless }: SavedSession,
  ): Promise<McpChannel> {
    const { signal } = closing;
    const ready = openChannel(endpoint, protocol, sessionId).then(async (channel) => {
      await channel.resume();
      slot.channel = channel;
      if (streamless) channel.stream = "unsupported";
      if (signal.aborted) channel.closing.abort();
      return channel;
    });
    const slot: ChannelSlot = { ready };
    slots.set(key, slot);
    return ready;
  }

  function channelFor(key: string, endpoint: Endpoint, opensStream: boolean): Promise<McpChannel> {
    const slot = slots.get(key);
    if (slot && !slot.channel?.closing.signal.aborted) return slot.ready;
    const stored = store?.get(key);
    const saved: SavedSession | undefined = stored ? JSON.parse(stored) : undefined;
    const protocol = saved?.protocol ?? endpoint.protocol;
    // An HTTP+SSE session ends with its stream, so only its protocol is of use later.
    if (!protocol || !(isStateless(protocol) || (saved && protocol.transport === "http"))) {
      return connect(key, endpoint, protocol, opensStream);
    }
    return resume(key, endpoint, saved ?? { protocol, streamless: false });
  }

  /**
   * Makes the next request start a new handshake. The stale channel stays open for the calls that are still using it.
   */
  function retire(key: string, stale: McpChannel): void {
    if (slots.get(key)?.channel !== stale) return;
    slots.delete(key);
    retired.add(stale);
    store?.set(key, undefined);
  }

  /**
   * Closes the retired channels that no call is using. Otherwise a server that fails every call would be left with an
   * open stream for each.
   */
  function closeIdle(): void {
    for (const channel of retired) {
      if (channel.isBusy()) continue;
      channel.closing.abort();
      retired.delete(channel);
    }
  }

  /** Replaces a stale channel. Parallel calls share the replacement that the first of them opens. */
  function replace(key: string, endpoint: Endpoint, stale: McpChannel, opensStream: boolean): Promise<McpChannel> {
    retire(key, stale);
    return slots.get(key)?.ready ?? connect(key, endpoint, stale.protocol, opensStream);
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
      const opensStream = rpc.method === "tools/call";
      const sendOn = (channel: McpChannel) => {
        rpc.deadline.touch();
        if (opensStream) listen(key, endpoint, channel);
        return channel.request(endpoint, rpc);
      };
      const channel = await unlessAborted(channelFor(key, endpoint, opensStream), signal);
      try {
        return await sendOn(channel);
      } catch (error) {
        if (!(error instanceof ResponseError)) throw error;
        const expired = isSessionExpired(error, channel);
        if (!expired && !suggestsOtherProtocol(error, channel, rpc.method)) {
          if (maySessionBeLost(error, channel)) retire(key, channel);
          throw error;
        }
        const next = await unlessAborted(replace(key, endpoint, channel, opensStream), signal);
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

/**
 * The key of a session. It includes a hash of the headers, since a session belongs to the credentials that opened it.
 */
function keyOf({ url, headers = {} }: Endpoint): string {
  const secrets = Object.entries(headers).sort();
  return secrets.length ? `${url} ${createHash("sha256").update(JSON.stringify(secrets)).digest("base64url")}` : url;
}

function sameProtocol(a: Protocol, b: Protocol | null | undefined): boolean {
  return a.transport === b?.transport && a.version === b.version;
}
