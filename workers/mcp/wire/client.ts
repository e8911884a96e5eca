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
import { isObject } from "../../platform/json.ts";
import type { Endpoint, Protocol } from "../types.ts";
import { isStateless, unknownVersions } from "../versions.ts";
import type { Channel, Rpc } from "./channel.ts";
import { fly, outsideFlights, scheduleResume, type Wire } from "./flight.ts";
import { serveQuestions } from "./questions.ts";
import { Refusal } from "./refusal.ts";
import { fetchFor } from "./relay.ts";
import { sseTransport } from "./sse.ts";

const CLIENT_INFO = { name: "madang", title: "Madang", version: "1.0.0" };
const CAPABILITIES = { elicitation: { form: {}, url: {} } };

/** Takes any object as a result. The SDK's own schemas would fail a whole list for one odd tool. */
class LenientClient extends Client {
  onIntroduction?: (introduction: JsonObject) => void;

  override async request(request: Request, options?: RequestOptions): Promise<JsonObject> {
    for (const type of ["complete", "input_required"]) this.acceptResultType(request.method, type);
    const result = await super.request(request, z.custom<JsonObject>(isObject), options);
    if (request.method === "initialize") this.onIntroduction?.(result);
    return result;
  }
}

export function createChannel(endpoint: Endpoint, protocol: Protocol, sessionId?: string): Channel {
  const closing = new AbortController();
  const wire: Wire = { endpoint, protocol, sessionId, stream: "closed", closing, flights: new Set(), asked: [] };
  const supportedProtocolVersions = [protocol.version, ...SUPPORTED_PROTOCOL_VERSIONS];
  const client = new LenientClient(CLIENT_INFO, { capabilities: CAPABILITIES, supportedProtocolVersions });
  // A session outlives its client, and no id may be used twice in it. Some servers keep ids in 32 bits.
  // biome-ignore lint/complexity/useLiteralKeys: the SDK has no option for the first id
  client["_requestMessageId"] = 1 + Math.floor(Math.random() * 2 ** 30);
  client.fallbackRequestHandler = serveQuestions(wire);
  let transport: Transport;

  function send({ method, params, continued, tool }: Rpc, options: RequestOptions): Promise<JsonObject> {
    if (!tool) return client.request({ method, params }, options);
    // Without its outputSchema, since the SDK throws away a result that does not fit.
    const toolDefinition = { name: tool.name, inputSchema: { ...tool.inputSchema, type: "object" as const } };
    const call = { name: tool.name, ...params, ...(isStateless(wire.protocol) && continued) };
    return client.callTool(call, { ...options, toolDefinition });
  }

  return Object.assign<Wire, Omit<Channel, keyof Wire>>(wire, {
    initialize(rpc, onAnswer) {
      transport = protocol.transport === "sse" ? sseTransport(wire) : httpTransport(wire);
      client.onIntroduction = (introduction) => {
        const version = introduction.protocolVersion;
        if (typeof version !== "string" || !supportedProtocolVersions.includes(version)) {
          throw unknownVersions(version ? [version] : []);
        }
        wire.protocol = { ...protocol, version };
        wire.sessionId = transport.sessionId;
        transport.setProtocolVersion?.(version);
        onAnswer(introduction);
      };
      return fly(wire, { ...rpc, endpoint, method: "initialize" }, (options) => client.connect(transport, options));
    },

    resume() {
      // Any session id, even an empty one, keeps the SDK from shaking hands again.
      transport = httpTransport(wire, { sessionId: sessionId ?? "", protocolVersion: protocol.version });
      const discover = { supportedVersions: [protocol.version], capabilities: {} };
      return client.connect(transport, {
        prior: isStateless(protocol) ? { kind: "modern", discover } : { kind: "legacy" },
      });
    },

    request: (endpoint, rpc) => fly(wire, { ...rpc, endpoint }, (options) => send(rpc, options)),

    isBusy: () => wire.flights.size > 0,

    listen(endpoint, onUnsupported) {
      const http = transport;
      if (!(http instanceof StreamableHTTPClientTransport) || !wire.sessionId || wire.stream !== "closed") return;
      wire.endpoint = endpoint;
      wire.stream = "open";
      outsideFlights(() => http.resumeStream("")).catch((error: unknown) => {
        if (!(error instanceof Refusal) || ![200, 400, 404, 405, 406, 501].includes(error.status)) return;
        wire.stream = "unsupported";
        onUnsupported();
      });
    },

    async end() {
      closing.abort();
      if (transport instanceof StreamableHTTPClientTransport) await transport.terminateSession().catch(() => {});
    },
  });
}

function httpTransport(wire: Wire, session?: { sessionId: string; protocolVersion: string }): Transport {
  return new StreamableHTTPClientTransport(new URL(wire.endpoint.url), {
    ...session,
    fetch: fetchFor(wire),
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
