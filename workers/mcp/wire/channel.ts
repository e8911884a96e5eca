import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { withDoubles } from "../../contract/numbers.ts";
import { whenAborted } from "../../platform/waits.ts";
import type { Endpoint, Protocol } from "../types.ts";
import { isStateless, pinRefusedError, unknownVersionsError } from "../versions.ts";
import { type Cookie, CookieJar } from "./cookies.ts";
import type { RpcRequest } from "./dispatcher.ts";
import { ResponseError } from "./response-error.ts";
import { type ChannelState, HttpTransport } from "./transport.ts";

const MAX_INTRODUCTION_CHARACTERS = 32_000;

/** The SDK's client for one server. With a pre-2026 server, a channel is one session. */
export interface McpChannel extends ChannelState {
  /** A pre-2026 server's `serverInfo` and `capabilities`, as its handshake gave them. */
  introduction?: JsonObject;
  /**
   * Runs the handshake, offering `protocol.version`. `onResult` is called before `notifications/initialized` is sent.
   */
  initialize(
    rpc: Pick<RpcRequest, "deadline" | "maxBytes">,
    onResult: (serverResult: JsonObject) => void,
  ): Promise<void>;
  /** Makes the channel ready for a 2026 server or a stored session, without sending anything. */
  resume(): Promise<void>;
  /**
   * Sends one request of any method, once. Returns the result as the server sent it, masked, and with `complete` as its
   * `resultType` if it names none. Throws a `ResponseError`, an `ApiError` or an abort's reason.
   *
   * Two requests of 2026 work with an older server too, and send nothing. `server/discover` gives the `introduction`,
   * and `subscriptions/listen` hears the standalone stream until that ends. A notification gives an empty result.
   */
  request(endpoint: Endpoint, rpc: RpcRequest): Promise<JsonObject>;
  /** Whether a request is under way. */
  isBusy(): boolean;
  /**
   * Opens the standalone stream. Many 2025 servers send a tool's elicitations and progress there and not with the call,
   * and drop them when it is not open. The stream is optional, so nothing waits for it and its failure fails no
   * request.
   */
  listen(endpoint: Endpoint, onUnsupported: () => void): void;
  /** Closes the channel and asks the server to end the session. That request has a short timeout, and may fail. */
  end(): Promise<void>;
}

export async function openChannel(
  endpoint: Endpoint,
  protocol: Protocol,
  { sessionId, cookies, introduction }: { sessionId?: string; cookies?: Cookie[]; introduction?: JsonObject } = {},
): Promise<McpChannel> {
  // The SDK builds its schemas as it loads, which the Worker's start-up must not pay for.
  const { LenientClient } = await import("./client.ts");
  const channel: ChannelState = { endpoint, protocol, sessionId, stream: "closed", closing: new AbortController() };
  if (!isStateless(protocol)) channel.cookies = new CookieJar(cookies);
  const transport = new HttpTransport(channel);
  const { dispatcher } = transport;
  const client = new LenientClient(dispatcher, protocol, endpoint.capabilities);
  /** Resolves when the standalone stream has ended, and never for a server that offers none. */
  let streamEnded = new Promise<void>(() => {});

  const opened: McpChannel = Object.assign<ChannelState, Omit<McpChannel, keyof ChannelState>>(channel, {
    introduction,

    initialize(rpc, onResult) {
      client.onInitializeResult = (serverResult) => {
        const version = serverResult.protocolVersion;
        const { pinnedProtocol } = endpoint;
        if (pinnedProtocol && version !== pinnedProtocol) throw pinRefusedError(pinnedProtocol, [version]);
        if (typeof version !== "string" || !client.versions.includes(version)) {
          throw unknownVersionsError(version ? [version] : []);
        }
        channel.protocol = { ...protocol, version };
        transport.setProtocolVersion(version);
        opened.introduction = introductionOf(serverResult);
        onResult(withServerInfo(serverResult));
      };
      return dispatcher.run(endpoint, { ...rpc, method: "initialize" }, (options) =>
        client.connect(transport, options),
      );
    },

    resume() {
      transport.sessionId = sessionId ?? "";
      transport.setProtocolVersion(protocol.version);
      const discover = { supportedVersions: [protocol.version], capabilities: {} };
      return client.connect(transport, {
        prior: isStateless(protocol) ? { kind: "modern", discover } : { kind: "legacy" },
      });
    },

    async request(endpoint, rpc) {
      const { method, params, tool, lateAnswers } = rpc;
      if (lateAnswers) await transport.sendLateAnswers(endpoint, lateAnswers, rpc.deadline.signal);
      const isEmulated = !isStateless(protocol);
      if (isEmulated && method === "server/discover") {
        return { ...opened.introduction, hasSession: Boolean(channel.sessionId) };
      }
      const result = await dispatcher.run(endpoint, rpc, (options): Promise<JsonObject> => {
        if (isEmulated && method === "subscriptions/listen") {
          return Promise.race([streamEnded, whenAborted(channel.closing.signal)]).then(() => ({}));
        }
        if (method.startsWith("notifications/")) {
          return transport.send({ jsonrpc: "2.0", method, params }).then(() => ({}));
        }
        if (!tool) return client.request({ method, params }, options);
        // The outputSchema is left out, since the SDK throws away a result that does not fit it.
        const toolDefinition = { name: tool.name, inputSchema: { ...tool.inputSchema, type: "object" as const } };
        // The SDK would make no header of a raw number, such as 42.0.
        const forHeaders: JsonObject = { ...params, arguments: withDoubles(params?.arguments) };
        return client.callTool({ name: tool.name, ...forHeaders }, { ...options, toolDefinition });
      });
      return method === "server/discover" ? withServerInfo(result) : result;
    },

    isBusy: () => dispatcher.isBusy,

    listen(endpoint, onUnsupported) {
      if (!channel.sessionId || channel.stream !== "closed") return;
      channel.endpoint = endpoint;
      channel.stream = "open";
      const ended = Promise.withResolvers<void>();
      streamEnded = ended.promise;
      transport.readStandaloneStream().catch((error: unknown) => {
        const isRefused = error instanceof ResponseError && [200, 400, 404, 405, 406, 501].includes(error.status);
        channel.stream = isRefused ? "unsupported" : "closed";
        if (isRefused) onUnsupported();
        else ended.resolve();
      });
    },

    async end() {
      channel.closing.abort();
      await transport.endSession().catch(() => {});
    },
  });
  return opened;
}

/** Picks a handshake's `serverInfo` and `capabilities`. They are stored with the session, so large ones are dropped. */
function introductionOf({ serverInfo, capabilities }: JsonObject): JsonObject {
  const introduction = withDoubles({ serverInfo, capabilities });
  return JSON.stringify(introduction).length <= MAX_INTRODUCTION_CHARACTERS ? introduction : {};
}

/** Gives the result of a handshake its `serverInfo`, which a 2026 server puts in `_meta`. */
function withServerInfo(result: JsonObject): JsonObject {
  const serverInfo = isJsonObject(result._meta) && result._meta["io.modelcontextprotocol/serverInfo"];
  return serverInfo ? { ...result, serverInfo } : result;
}
