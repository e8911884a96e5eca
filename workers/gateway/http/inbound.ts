import {
  CLIENT_CAPABILITIES_META_KEY,
  classifyInboundRequest,
  LOG_LEVEL_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { withDoubles } from "../../contract/numbers.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { STATELESS_VERSION } from "../../mcp/versions.ts";
import { truncate } from "../../platform/text.ts";
import { type Client, metaOf, pickMembers } from "../relay/context.ts";
import { RpcFailure, rpcFailure } from "../relay/errors.ts";
import { isOfOtherEra } from "./eras.ts";
import { requireRoutingHeaders } from "./headers.ts";

const MAX_BATCH = 100;

/** A request, or without an id a notification. */
export interface ClientCall {
  id?: unknown;
  method: string;
  params: JsonObject;
}

/** The valid messages of one POST. Only 2025-03-26 lets it hold more than one. */
export interface Inbound {
  requests: ClientCall[];
  notifications: ClientCall[];
  /** The client's responses to requests that were put to it. */
  responses: JsonObject[];
  /** The client as a 2026 message describes it. An older one is known by its session. */
  statelessClient?: Client;
}

/** Checks a POST's body against its headers and its era, and throws the error that the specification names. */
export function readInbound(headers: Headers, body: unknown): Inbound {
  const messages = Array.isArray(body) ? body : [body];
  if (messages.length > MAX_BATCH) {
    throw rpcFailure("invalidRequest", explain("gateway_batch_too_large", { limit: MAX_BATCH }), { status: 400 });
  }
  const version = headers.get("mcp-protocol-version") ?? undefined;
  const route = classifyInboundRequest({
    httpMethod: "POST",
    protocolVersionHeader: version,
    mcpMethodHeader: headers.get("mcp-method") ?? undefined,
    body: Array.isArray(body) ? body.map(envelopeOf) : envelopeOf(body),
  });
  if (route.kind === "reject") throw new RpcFailure({ ...route, status: route.httpStatus });

  const objects = messages.filter(isJsonObject);
  const calls = objects.flatMap(({ id, method, params }) =>
    typeof method === "string" ? [{ id, method, params: isJsonObject(params) ? params : {} }] : [],
  );
  const inbound = {
    requests: calls.filter(({ id }) => id !== undefined),
    notifications: calls.filter(({ id }) => id === undefined),
    responses: objects.filter(({ method }) => method === undefined),
  };
  const [call] = calls;
  if (route.kind === "modern" && call) {
    requireVersion(route.classification.revision, [STATELESS_VERSION]);
    const statelessClient = readStatelessClient(metaOf(call.params));
    // A method that 2026 has removed is refused as unknown, whatever its headers.
    if (call.id !== undefined && !isOfOtherEra(statelessClient, call.method))
      requireRoutingHeaders(headers, call.method, call.params);
    return { ...inbound, statelessClient };
  }
  if (version && call?.method !== "initialize") requireVersion(version, SUPPORTED_PROTOCOL_VERSIONS);
  return inbound;
}

/** The part of a message that the SDK is to judge. It knows only doubles, and would be slow to read large arguments. */
function envelopeOf(message: unknown): unknown {
  if (!isJsonObject(message)) return withDoubles(message);
  const { params, result } = message;
  return withDoubles({
    ...pickMembers(message, ["jsonrpc", "id", "method", "error"]),
    ...(params !== undefined && { params: isJsonObject(params) ? pickMembers(params, ["_meta"]) : params }),
    ...(result !== undefined && { result: isJsonObject(result) ? {} : result }),
  });
}

function requireVersion(requested = "unknown", supported: string[]): void {
  if (supported.includes(requested)) return;
  const explanation = explain("gateway_version_unknown", {
    version: truncate(requested, 100),
    supported: supported.join(", "),
  });
  throw rpcFailure("unsupportedVersion", explanation, { data: { supported, requested }, status: 400 });
}

function readStatelessClient(meta: JsonObject): Client {
  const { [CLIENT_CAPABILITIES_META_KEY]: capabilities, [LOG_LEVEL_META_KEY]: logLevel } = meta;
  return {
    isStateless: true,
    capabilities: isJsonObject(capabilities) ? withDoubles(capabilities) : {},
    logLevel: typeof logLevel === "string" ? logLevel : undefined,
  };
}
