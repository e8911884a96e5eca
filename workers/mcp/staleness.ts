import { isStateless } from "./versions.ts";
import type { Channel } from "./wire/channel.ts";
import { type Refusal, RPC_CODES } from "./wire/refusal.ts";

const SESSION_WORDS = /session|not initiali[sz]ed/i;

/**
 * Whether a request was refused unrun because its session is gone. Judged by the HTTP status first: under a 200, the
 * same words could come from a tool that has run.
 */
export function isExpiry({ status, body }: Refusal, channel: Channel): boolean {
  if (isStateless(channel.protocol)) return false;
  if (status === 404 || status === 410) return Boolean(channel.sessionId) || channel.protocol.transport === "sse";
  return status === 400 && SESSION_WORDS.test(body);
}

/** Whether a request was refused unrun in a way that a server of another revision would refuse it. */
export function suggestsOtherProtocol({ status, error }: Refusal, channel: Channel, method: string): boolean {
  if (error?.code === RPC_CODES.invalidParams || error?.code === RPC_CODES.resourceNotFound) return false;
  // A server need not have resources or prompts, but one whose tool is called has tools.
  if (error?.code === RPC_CODES.methodNotFound && method !== "tools/call") return false;
  if (error?.code === RPC_CODES.unsupportedVersion || [400, 404, 405, 406, 415, 422].includes(status)) return true;
  // How an old server without sessions objects to a request that came before any handshake.
  const unexpected = error?.code === RPC_CODES.invalidRequest || error?.code === RPC_CODES.methodNotFound;
  return unexpected && isStateless(channel.protocol);
}

/** Whether the session may be gone, though the request may have run. Some servers crash on an id that they do not know. */
export function castsDoubt({ status, error, body }: Refusal, channel: Channel): boolean {
  return !isStateless(channel.protocol) && (status === 500 || SESSION_WORDS.test(error?.message ?? body));
}
