import type { JsonObject } from "../contract/common.ts";
import { isObject } from "../platform/json.ts";
import type { Endpoint, Protocol } from "./types.ts";
import { HANDSHAKE_VERSION, STATELESS_VERSION, unknownVersions } from "./versions.ts";
import { type Channel, openChannel } from "./wire/channel.ts";
import type { Deadline } from "./wire/deadline.ts";
import { Refusal, RPC_CODES } from "./wire/refusal.ts";

const MAX_BYTES = 2 ** 20;

/** A channel that is ready for requests, and the result in which the server introduced itself. */
export interface Greeting {
  channel: Channel;
  introduction: JsonObject;
}

export interface Attempt {
  endpoint: Endpoint;
  deadline: Deadline;
  /** Called once a session exists and before it is confirmed, so that its stream can open meanwhile. */
  onSession?: (channel: Channel) => void;
}

/** Greets a 2026 server. */
export async function discover({ endpoint, deadline }: Attempt): Promise<Greeting> {
  const channel = await openChannel(endpoint, { transport: "http", version: STATELESS_VERSION, capabilities: {} });
  await channel.resume();
  const send = () => channel.request(endpoint, { method: "server/discover", deadline, maxBytes: MAX_BYTES });
  const introduction = await send().catch((error: unknown) => {
    // A server may refuse a version and offer that same one, as while a new release rolls out.
    if (offeredVersions(error).includes(STATELESS_VERSION)) return send();
    throw error;
  });
  const { supportedVersions } = introduction;
  if (!Array.isArray(supportedVersions) || !supportedVersions.includes(STATELESS_VERSION)) {
    throw unknownVersions(Array.isArray(supportedVersions) ? supportedVersions : []);
  }
  channel.protocol.capabilities = capabilitiesOf(introduction);
  return { channel, introduction };
}

/** Greets a server of 2024 or 2025. */
export function initialize(transport: Protocol["transport"], attempt: Attempt): Promise<Greeting> {
  const { endpoint, deadline, onSession } = attempt;

  async function offer(version: string): Promise<Greeting> {
    const channel = await openChannel(endpoint, { transport, version, capabilities: {} });
    const greeting = { channel, introduction: {} };
    try {
      await channel.initialize({ deadline, maxBytes: MAX_BYTES }, (introduction) => {
        greeting.introduction = introduction;
        channel.protocol.capabilities = capabilitiesOf(introduction);
        deadline.touch();
        onSession?.(channel);
      });
      return greeting;
    } catch (error) {
      channel.closing.abort(error);
      throw error;
    }
  }

  return offer(HANDSHAKE_VERSION).catch((error: unknown) => {
    // A server should answer with the version that it has. Some refuse and list theirs.
    const older = offeredVersions(error).filter(isHandshakeVersion).sort().at(-1);
    if (older) return offer(older);
    throw error;
  });
}

export function isHandshakeVersion(version: string): boolean {
  return /^202[45]-\d\d-\d\d$/.test(version);
}

export function offeredVersions(error: unknown): string[] {
  const refusal = error instanceof Refusal ? error.error : undefined;
  if (refusal?.code !== RPC_CODES.unsupportedVersion && refusal?.code !== RPC_CODES.invalidParams) return [];
  const supported = isObject(refusal.data) && refusal.data.supported;
  return Array.isArray(supported) ? supported.filter((version) => typeof version === "string") : [];
}

/** Only which of the known ones it has: this is stored and passed around, and a server could put anything in it. */
function capabilitiesOf({ capabilities }: JsonObject): JsonObject {
  const known = ["tools", "resources", "prompts", "completions", "logging"];
  return Object.fromEntries(
    known.flatMap((name) => (isObject(capabilities) && capabilities[name] ? [[name, {}]] : [])),
  );
}
