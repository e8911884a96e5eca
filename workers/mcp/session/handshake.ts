import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import type { Endpoint, Protocol } from "../types.ts";
import { HANDSHAKE_VERSION, STATELESS_VERSION, unknownVersionsError } from "../versions.ts";
import { type McpChannel, openChannel } from "../wire/channel.ts";
import type { Deadline } from "../wire/deadline.ts";
import { ResponseError, RPC_CODES } from "../wire/response-error.ts";

const MAX_BYTES = 2 ** 20;

/** A channel that is ready for requests, and the server's result for `initialize` or `server/discover`. */
export interface HandshakeResult {
  channel: McpChannel;
  serverResult: JsonObject;
}

export interface HandshakeOptions {
  endpoint: Endpoint;
  deadline: Deadline;
  /** Called once a session exists and before `notifications/initialized`, so that its stream can open meanwhile. */
  onSession?: (channel: McpChannel) => void;
}

/** Connects to a 2026 server with `server/discover`. */
export async function discover({ endpoint, deadline }: HandshakeOptions): Promise<HandshakeResult> {
  const channel = await openChannel(endpoint, { transport: "http", version: STATELESS_VERSION, capabilities: {} });
  await channel.resume();
  const send = () => channel.request(endpoint, { method: "server/discover", deadline, maxBytes: MAX_BYTES });
  const serverResult = await send().catch((error: unknown) => {
    // A server may refuse a version and offer that same one, as while a new release rolls out.
    if (offeredVersions(error).includes(STATELESS_VERSION)) return send();
    throw error;
  });
  const { supportedVersions } = serverResult;
  if (!Array.isArray(supportedVersions) || !supportedVersions.includes(STATELESS_VERSION)) {
    throw unknownVersionsError(Array.isArray(supportedVersions) ? supportedVersions : []);
  }
  channel.protocol.capabilities = capabilitiesOf(serverResult);
  return { channel, serverResult };
}

/** Connects to a server of 2024 or 2025 with the `initialize` handshake. */
export function initialize(transport: Protocol["transport"], options: HandshakeOptions): Promise<HandshakeResult> {
  const { endpoint, deadline, onSession } = options;

  async function offer(version: string): Promise<HandshakeResult> {
    const channel = await openChannel(endpoint, { transport, version, capabilities: {} });
    const handshake = { channel, serverResult: {} };
    try {
      await channel.initialize({ deadline, maxBytes: MAX_BYTES }, (serverResult) => {
        handshake.serverResult = serverResult;
        channel.protocol.capabilities = capabilitiesOf(serverResult);
        deadline.touch();
        onSession?.(channel);
      });
      return handshake;
    } catch (error) {
      channel.closing.abort(error);
      throw error;
    }
  }

  return offer(HANDSHAKE_VERSION).catch((error: unknown) => {
    // A server should answer with a version that it supports. Some return an error that lists their versions instead.
    const older = offeredVersions(error).filter(isHandshakeVersion).sort().at(-1);
    if (older) return offer(older);
    throw error;
  });
}

export function isHandshakeVersion(version: string): boolean {
  return /^202[45]-\d\d-\d\d$/.test(version);
}

export function offeredVersions(error: unknown): string[] {
  const rpcError = error instanceof ResponseError ? error.error : undefined;
  if (rpcError?.code !== RPC_CODES.unsupportedVersion && rpcError?.code !== RPC_CODES.invalidParams) return [];
  const supported = isJsonObject(rpcError.data) && rpcError.data.supported;
  return Array.isArray(supported) ? supported.filter((version) => typeof version === "string") : [];
}

/**
 * Keeps only the names of the known capabilities. The value is stored and passed around, and a server could put
 * anything in it.
 */
function capabilitiesOf({ capabilities }: JsonObject): JsonObject {
  const known = ["tools", "resources", "prompts", "completions", "logging"];
  return Object.fromEntries(
    known.flatMap((name) => (isJsonObject(capabilities) && capabilities[name] ? [[name, {}]] : [])),
  );
}
