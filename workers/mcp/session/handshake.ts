import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import type { Endpoint, Protocol } from "../types.ts";
import { HANDSHAKE_VERSION, pinRefusedError, STATELESS_VERSION, unknownVersionsError } from "../versions.ts";
import { type McpChannel, openChannel } from "../wire/channel.ts";
import type { Deadline } from "../wire/deadline.ts";
import { RPC_CODES } from "../wire/messages.ts";
import { isMethodNotFound, ResponseError } from "../wire/response-error.ts";

const MAX_BYTES = 2 ** 20;
/** What Madang declares in `initialize`, from the most to the least. Undefined stands for everything. */
const DECLARATION_ORDER = [undefined, "plain", "bare"] as const;
const UNKNOWN_FIELD_PATTERN = /elicitation|capabilit|unrecogni[sz]ed|unknown (field|key|propert)|deseriali[sz]/i;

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
    const offered = Array.isArray(supportedVersions) ? supportedVersions : [];
    throw endpoint.pinnedProtocol ? pinRefusedError(endpoint.pinnedProtocol, offered) : unknownVersionsError(offered);
  }
  channel.protocol.capabilities = capabilitiesOf(serverResult);
  return { channel, serverResult };
}

/**
 * Connects to a server of 2024 or 2025 with the `initialize` handshake. A strict server is offered less and less,
 * beginning with the `declaration` that it is known to take. No tool runs in a handshake, so repeating one is harmless.
 */
export function initialize(
  { transport, declaration: known }: Pick<Protocol, "transport" | "declaration">,
  options: HandshakeOptions,
): Promise<HandshakeResult> {
  const { endpoint, deadline, onSession } = options;

  async function offer(version: string, declaration: Protocol["declaration"]): Promise<HandshakeResult> {
    const channel = await openChannel(endpoint, {
      transport,
      version,
      capabilities: {},
      ...(declaration && { declaration }),
    });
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

  async function offerLessAndLess(version: string): Promise<HandshakeResult> {
    const refusals: ResponseError[] = [];
    for (const declaration of DECLARATION_ORDER.slice(DECLARATION_ORDER.indexOf(known))) {
      try {
        const handshake = await offer(version, declaration);
        // A server that only failed for a moment must not be offered less from then on.
        if (refusals.some(mayBeTransient)) handshake.channel.protocol.declaration = known;
        return handshake;
      } catch (error) {
        if (!mayRefuseDeclaration(error)) throw error;
        refusals.push(error);
      }
    }
    throw refusals[0];
  }

  if (endpoint.pinnedProtocol) return offerLessAndLess(endpoint.pinnedProtocol);
  return offerLessAndLess(HANDSHAKE_VERSION).catch((error: unknown) => {
    // A server should answer with a version that it supports. Some return an error that lists their versions instead.
    const older = namedVersions(error, HANDSHAKE_VERSION).filter(isHandshakeVersion).sort().at(-1);
    if (older) return offerLessAndLess(older);
    throw error;
  });
}

/** Whether a server may have refused `initialize` over a field that it does not know. Many do not say which. */
function mayRefuseDeclaration(error: unknown): error is ResponseError {
  if (!(error instanceof ResponseError) || error.isWebPage || namedVersions(error, HANDSHAKE_VERSION).length > 0) {
    return false;
  }
  if (isMethodNotFound(error)) return false;
  return [400, 422, 500].includes(error.status) || (error.status < 300 && error.error !== undefined);
}

/** Whether a refusal may be a transient failure of the server's: it blames neither the request nor any field of it. */
function mayBeTransient({ status, error, body }: ResponseError): boolean {
  const isBadRequest =
    status === 400 ||
    status === 422 ||
    error?.code === RPC_CODES.invalidParams ||
    error?.code === RPC_CODES.invalidRequest;
  return !isBadRequest && !UNKNOWN_FIELD_PATTERN.test(error?.message ?? body);
}

/** The versions that a server names in refusing the version `refused`: in its error's data, or else in its words. */
export function namedVersions(error: unknown, refused: string): string[] {
  const offered = offeredVersions(error);
  if (offered.length > 0 || !(error instanceof ResponseError) || error.isChallenge) return offered;
  const [, rest = ""] = (error.error?.message ?? error.body).split(/protocol.?version(.*)/is);
  return (rest.match(/\b202\d-\d\d-\d\d\b(?!T)/g) ?? []).filter((version) => version !== refused);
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
 * Keeps only the names of the known capabilities, and their `listChanged`. The value is stored and passed around, and a
 * server could put anything in it.
 */
function capabilitiesOf({ capabilities }: JsonObject): JsonObject {
  const known = ["tools", "resources", "prompts", "completions", "logging", "tasks"];
  return Object.fromEntries(
    known.flatMap((name) => {
      const declared = isJsonObject(capabilities) && capabilities[name];
      if (!declared) return [];
      return [[name, isJsonObject(declared) && declared.listChanged === true ? { listChanged: true } : {}]];
    }),
  );
}
