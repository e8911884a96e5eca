import { createHash } from "node:crypto";
import type { JsonObject } from "../../contract/common.ts";
import { unlessAborted } from "../../platform/waits.ts";
import { serverMessageOf } from "../diagnosis.ts";
import type { Endpoint, Protocol, SessionStore } from "../types.ts";
import { isStateless, rememberedProtocol } from "../versions.ts";
import { type McpChannel, openChannel } from "../wire/channel.ts";
import type { Cookie } from "../wire/cookies.ts";
import { withDeadline } from "../wire/deadline.ts";
import type { RpcRequest } from "../wire/dispatcher.ts";
import { RPC_CODES } from "../wire/messages.ts";
import type { ResponseError } from "../wire/response-error.ts";
import { negotiate } from "./negotiate.ts";

const HANDSHAKE_TIMEOUT_MS = 60_000;
const SET_LEVEL_TIMEOUT_MS = 3000;
/** The requests after which a pre-2026 server may send something on the standalone stream, which is opened for them. */
const STREAMING_METHODS = ["tools/call", "tasks/result", "subscriptions/listen", "server/discover"];
const SESSION_ERROR_PATTERN = /session|not initiali[sz]ed/i;
/**
 * How the MCP SDKs and their example servers begin a 400 for a missing or unknown session. A tool's own error may
 * mention a session too, as in "Checkout session not found", so the words count only at the start.
 */
const LOST_SESSION_WORDINGS = [
  /^(no|no valid|missing|invalid|unknown|invalid or (missing|expired)|missing or invalid) (mcp-)?session([ _-]?id|\.?$)/i,
  /^(mcp-)?session[ _-]?id (header )?(is )?(required|missing|not found|must be provided)/i,
  /^session not found/i,
  /^server not initiali[sz]ed/i,
  /^no transport found for session/i,
  /^a new session can only be created by an initialize request/i,
];

/** The way to a server for one request. With a stateless server, it is a session in name only. */
export interface Session {
  protocol: Protocol;
  /** Sends the request once. */
  send(rpc: RpcRequest): Promise<JsonObject>;
  /**
   * Handles the server's refusal of the request. Returns true if the request did not run because the session had expired
   * or the server's protocol had changed, and a new session is ready.
   */
  replaceIfStale(refusal: ResponseError): Promise<boolean>;
}

/** One caller's sessions. They hold open streams, so one request or one Durable Object owns them, and closes them when idle. */
export interface Sessions {
  /** Opens the channel for a call ahead of time, unless it is already open. It never rejects. */
  prepare(endpoint: Endpoint): Promise<void>;
  /** Returns the session for a request: an open one, a stored one, or a new one after a handshake. */
  open(endpoint: Endpoint, rpc: RpcRequest): Promise<Session>;
  /**
   * Closes the streams; a later `open` opens them again. Unless a `SessionStore` is to keep them, it also ends the
   * sessions at their servers.
   */
  close(options?: { endsSessions: boolean }): Promise<void>;
}

/** A session as it is kept in the `SessionStore`. */
interface SavedSession {
  protocol: Protocol;
  sessionId?: string;
  cookies?: Cookie[];
  /** Whether the server has refused the standalone stream, which is then not asked for again. */
  streamless: boolean;
  /** The log level that the server was last asked for. */
  logLevel?: string;
  introduction?: JsonObject;
}

/** The current channel to a server, or the promise of it. */
interface ChannelSlot {
  ready: Promise<McpChannel>;
  channel?: McpChannel;
}

export function openSessions(store?: SessionStore): Sessions {
  const slots = new Map<string, ChannelSlot>();
  const retired = new Set<McpChannel>();
  /** For each channel, the log level that its server was last asked for, and when that request is over. */
  const logLevels = new WeakMap<McpChannel, { level: string; asked?: Promise<void> }>();
  let closing = new AbortController();

  function save(key: string, channel: McpChannel): void {
    const { protocol, sessionId, cookies, stream, introduction } = channel;
    store?.set(
      key,
      JSON.stringify({
        protocol,
        sessionId,
        cookies: cookies?.list(),
        streamless: stream === "unsupported",
        logLevel: logLevels.get(channel)?.level,
        introduction,
      } satisfies SavedSession),
    );
  }

  function listen(key: string, endpoint: Endpoint, channel: McpChannel): void {
    channel.listen(endpoint, () => slots.get(key)?.channel === channel && save(key, channel));
  }

  /**
   * Asks a pre-2026 server for the endpoint's log level, once in a session. Some send no log message until then. It
   * never rejects, since a request is still worth sending without its logs.
   */
  async function setLogLevel(key: string, endpoint: Endpoint, channel: McpChannel): Promise<void> {
    const { logLevel: level } = endpoint;
    const hasSession = channel.sessionId || channel.protocol.transport === "sse";
    if (!level || !hasSession || !channel.protocol.capabilities.logging) return;
    const last = logLevels.get(channel);
    if (last?.level === level) return last.asked;
    const asked = withDeadline(endpoint.url, { timeoutMs: SET_LEVEL_TIMEOUT_MS, signal: closing.signal }, (deadline) =>
      channel.request(endpoint, { method: "logging/setLevel", params: { level }, deadline }),
    )
      .catch(() => {})
      .then(() => {
        if (slots.get(key)?.channel === channel) save(key, channel);
      });
    logLevels.set(channel, { level, asked });
    return asked;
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
        // A server's refusal of one caller's capabilities must not lessen what is declared for every other caller.
        const declaration = (endpoint.capabilities ? endpoint.protocol : channel.protocol)?.declaration;
        const isAsKnown =
          sameProtocol(channel.protocol, endpoint.protocol) && declaration === endpoint.protocol?.declaration;
        if (!isAsKnown) endpoint.onProtocol?.({ ...channel.protocol, declaration });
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
    { protocol, streamless, logLevel, ...session }: SavedSession,
  ): Promise<McpChannel> {
    const { signal } = closing;
    const ready = openChannel(endpoint, protocol, session).then(async (channel) => {
      await channel.resume();
      slot.channel = channel;
      if (streamless) channel.stream = "unsupported";
      if (logLevel) logLevels.set(channel, { level: logLevel });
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
    const protocol = saved?.protocol ?? rememberedProtocol(endpoint);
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

  return {
    async prepare(endpoint) {
      // A warm-up that comes too late would open a stream that nobody closes.
      if (closing.signal.aborted) return;
      const key = keyOf(endpoint);
      // The call that follows will meet the same failure, and report it.
      const channel = await channelFor(key, endpoint, true).catch(() => null);
      if (!channel) return;
      listen(key, endpoint, channel);
      await setLogLevel(key, endpoint, channel);
    },

    async open(endpoint, { method, deadline: { signal } }) {
      if (closing.signal.aborted) closing = new AbortController();
      const key = keyOf(endpoint);
      const opensStream = STREAMING_METHODS.includes(method);
      const channel = await unlessAborted(channelFor(key, endpoint, opensStream), signal);
      if (opensStream) listen(key, endpoint, channel);
      if (endpoint.logLevel) await unlessAborted(setLogLevel(key, endpoint, channel), signal);
      return {
        protocol: channel.protocol,
        send(rpc) {
          const before = String(channel.cookies?.list());
          return channel.request(endpoint, rpc).finally(() => {
            // Some load balancers replace their cookie with every response.
            if (String(channel.cookies?.list()) !== before && slots.get(key)?.channel === channel) save(key, channel);
            closeIdle();
          });
        },
        async replaceIfStale(refusal) {
          const expired = isSessionExpired(refusal, channel);
          const isStale = expired || suggestsOtherProtocol(refusal, channel, method);
          if (isStale || maySessionBeLost(refusal, channel)) retire(key, channel);
          closeIdle();
          if (!isStale) return false;
          // Parallel requests share the replacement that the first of them opens.
          const opening = slots.get(key)?.ready ?? connect(key, endpoint, channel.protocol, opensStream);
          const replacement = await unlessAborted(opening, signal);
          return expired || !sameProtocol(replacement.protocol, channel.protocol);
        },
      };
    },

    async close({ endsSessions } = { endsSessions: !store }) {
      const open = [...slots.values()];
      slots.clear();
      closing.abort();
      for (const channel of [...retired, ...open.map((slot) => slot.channel)]) channel?.closing.abort();
      retired.clear();
      if (endsSessions) await Promise.all(open.map(({ channel }) => channel?.end()));
    },
  };
}

/**
 * The key of a session. It includes a hash of the secrets, since a session belongs to the credentials that opened it.
 * It includes the pin and the declared capabilities too, so that changing either takes effect in open dialogues.
 */
function keyOf({ url, headers = {}, parameters = {}, pinnedProtocol, capabilities }: Endpoint): string {
  const hash = (value: object): string => createHash("sha256").update(JSON.stringify(value)).digest("base64url");
  const secrets = [...Object.entries(headers).sort(), ...Object.entries(parameters).sort()];
  return [url, pinnedProtocol, secrets.length > 0 && hash(secrets), capabilities && hash(capabilities)]
    .filter(Boolean)
    .join(" ");
}

function sameProtocol(a: Protocol, b: Protocol | null | undefined): boolean {
  return a.transport === b?.transport && a.version === b.version;
}

/**
 * Whether the server did not run a request because its session is gone. The HTTP status is checked first: under a 200,
 * the same words could come from a tool that has run.
 */
function isSessionExpired(refusal: ResponseError, channel: McpChannel): boolean {
  const { status } = refusal;
  if (isStateless(channel.protocol) || refusal.isAboutParams) return false;
  if (status === 404 || status === 410) return Boolean(channel.sessionId) || channel.protocol.transport === "sse";
  const words = serverMessageOf(refusal).replace(/^bad request: /i, "");
  return status === 400 && LOST_SESSION_WORDINGS.some((wording) => wording.test(words));
}

/** Whether the server rejected a request without running it, as a server of another protocol version would. */
function suggestsOtherProtocol(
  { status, error, isAboutParams }: ResponseError,
  channel: McpChannel,
  method: string,
): boolean {
  if (isAboutParams || error?.code === RPC_CODES.missingCapability) return false;
  // A server need not have resources or prompts, but one whose tool is called has tools.
  if (error?.code === RPC_CODES.methodNotFound && method !== "tools/call") return false;
  if (error?.code === RPC_CODES.unsupportedVersion || [400, 404, 405, 406, 415, 422].includes(status)) return true;
  // These codes are how an old server without sessions rejects a request that comes before any handshake.
  const unexpected = error?.code === RPC_CODES.invalidRequest || error?.code === RPC_CODES.methodNotFound;
  return unexpected && isStateless(channel.protocol);
}

/** Whether the session may be gone, though the request may have run. Some servers crash on an id that they do not know. */
function maySessionBeLost({ status, error, body }: ResponseError, channel: McpChannel): boolean {
  return !isStateless(channel.protocol) && (status === 500 || SESSION_ERROR_PATTERN.test(error?.message ?? body));
}
