import {
  Client,
  type Request,
  type RequestOptions,
  StreamableHTTPClientTransport,
  SUPPORTED_PROTOCOL_VERSIONS,
  type Transport,
} from "@modelcontextprotocol/client";
import { z } from "zod";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import type { Endpoint, Protocol } from "../types.ts";
import { isStateless, unknownVersionsError } from "../versions.ts";
import type { McpChannel, RpcRequest } from "./channel.ts";
import { type ChannelInternals, runOutsideRequests, scheduleResume, sendRequest } from "./pending-requests.ts";
import { createRelayFetch } from "./relay.ts";
import { ResponseError } from "./response-error.ts";
import { createServerRequestHandler } from "./server-requests.ts";
import { sseTransport } from "./sse.ts";

const CLIENT_INFO = { name: "madang", title: "Madang", version: "1.0.0" };
const CAPABILITIES = { elicitation: { form: {}, url: {} } };

/**
 * An SDK client that accepts any object as a result. The SDK's own schemas would fail a whole list for one odd tool.
 */
class LenientClient extends Client {
  onInitializeResult?: (serverResult: JsonObject) => void;

  override async request(request: Request, options?: RequestOptions): Promise<JsonObject> {
    for (const type of ["complete", "input_required"]) this.acceptResultType(request.method, type);
    const result = await super.request(request, z.custom<JsonObject>(isJsonObject), options);
    if (request.method === "initialize") this.onInitializeResult?.(result);
    return result;
  }
}

export function createChannel(endpoint: Endpoint, protocol: Protocol, sessionId?: string): McpChannel {
  const closing = new AbortController();
  const channel: ChannelInternals = {
    endpoint,
    protocol,
    sessionId,
    stream: "closed",
    closing,
    pendingRequests: new Set(),
    serverRequests: [],
  };
  const supportedProtocolVersions = [protocol.version, ...SUPPORTED_PROTOCOL_VERSIONS];
  const client = new LenientClient(CLIENT_INFO, { capabilities: CAPABILITIES, supportedProtocolVersions });
  // Request ids start at a random number, because a session outlives its client and no id may be used twice in it. Some
  // servers keep ids in 32 bits.
  // biome-ignore lint/complexity/useLiteralKeys: the SDK has no option for the first id
  client["_requestMessageId"] = 1 + Math.floor(Math.random() * 2 ** 30);
  client.fallbackRequestHandler = createServerRequestHandler(channel);
  let transport: Transport;

  function send({ method, params, continued, tool }: RpcRequest, options: RequestOptions): Promise<JsonObject> {
    if (!tool) return client.request({ method, params }, options);
    // The outputSchema is left out, since the SDK throws away a result that does not fit it.
    const toolDefinition = { name: tool.name, inputSchema: { ...tool.inputSchema, type: "object" as const } };
    const call = { name: tool.name, ...params, ...(isStateless(channel.protocol) && continued) };
    return client.callTool(call, { ...options, toolDefinition });
  }

  return Object.assign<ChannelInternals, Omit<McpChannel, keyof ChannelInternals>>(channel, {
    initialize(rpc, onResult) {
      transport = protocol.transport === "sse" ? sseTransport(channel) : httpTransport(channel);
      client.onInitializeResult = (serverResult) => {
        const version = serverResult.protocolVersion;
        if (typeof version !== "string" || !supportedProtocolVersions.includes(version)) {
          throw unknownVersionsError(version ? [version] : []);
        }
        channel.protocol = { ...protocol, version };
        channel.sessionId = transport.sessionId;
        transport.setProtocolVersion?.(version);
        onResult(serverResult);
      };
      return sendRequest(channel, { ...rpc, endpoint, method: "initialize" }, (options) =>
        client.connect(transport, options),
      );
    },

    resume() {
      // Any session id, even an empty one, keeps the SDK from shaking hands again.
      transport = httpTransport(channel, { sessionId: sessionId ?? "", protocolVersion: protocol.version });
      const discover = { supportedVersions: [protocol.version], capabilities: {} };
      return client.connect(transport, {
        prior: isStateless(protocol) ? { kind: "modern", discover } : { kind: "legacy" },
      });
    },

    request: (endpoint, rpc) => sendRequest(channel, { ...rpc, endpoint }, (options) => send(rpc, options)),

    isBusy: () => channel.pendingRequests.size > 0,

    listen(endpoint, onUnsupported) {
      const http = transport;
      if (!(http instanceof StreamableHTTPClientTransport) || !channel.sessionId || channel.stream !== "closed") return;
      channel.endpoint = endpoint;
      channel.stream = "open";
      runOutsideRequests(() => http.resumeStream("")).catch((error: unknown) => {
        if (!(error instanceof ResponseError) || ![200, 400, 404, 405, 406, 501].includes(error.status)) return;
        channel.stream = "unsupported";
        onUnsupported();
      });
    },

    async end() {
      closing.abort();
      if (transport instanceof StreamableHTTPClientTransport) await transport.terminateSession().catch(() => {});
    },
  });
}

function httpTransport(channel: ChannelInternals, session?: { sessionId: string; protocolVersion: string }): Transport {
  return new StreamableHTTPClientTransport(new URL(channel.endpoint.url), {
    ...session,
    fetch: createRelayFetch(channel),
    redirectPolicy: "follow",
    reconnectionScheduler: scheduleResume,
    reconnectionOptions: {
      initialReconnectionDelay: 500,
      maxReconnectionDelay: 500,
      reconnectionDelayGrowFactor: 1,
      maxRetries: Number.POSITIVE_INFINITY,
    },
  });
}
