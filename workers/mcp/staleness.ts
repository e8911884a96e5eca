import { isStateless } from "./versions.ts";
import type { McpChannel } from "./wire/channel.ts";
import { type ResponseError, RPC_CODES } from "./wire/response-error.ts";

const SESSION_ERROR_PATTERN = /session|not initiali[sz]ed/i;

/**
 * Whether the server did not run a request because its session is gone. The HTTP status is checked first: under a 200,
 * the same words could come from a tool that has run.
 */
export function isSessionExpired({ status, body }: ResponseError, channel: McpChannel): boolean {
  if (isStateless(channel.protocol)) return false;
  if (status === 404 || status === 410) return Boolean(channel.sessionId) || channel.protocol.transport === "sse";
  return status === 400 && SESSION_ERROR_PATTERN.test(body);
}

/** Whether the server rejected a request without running it, as a server of another protocol version would. */
export function suggestsOtherProtocol({ status, error }: ResponseError, channel: McpChannel, method: string): boolean {
  if (error?.code === RPC_CODES.invalidParams || error?.code === RPC_CODES.resourceNotFound) return false;
  // A server need not have resources or prompts, but one whose tool is called has tools.
  if (error?.code === RPC_CODES.methodNotFound && method !== "tools/call") return false;
  if (error?.code === RPC_CODES.unsupportedVersion || [400, 404, 405, 406, 415, 422].includes(status)) return true;
  // These codes are how an old server without sessions rejects a request that comes before any handshake.
  const unexpected = error?.code === RPC_CODES.invalidRequest || error?.code === RPC_CODES.methodNotFound;
  return unexpected && isStateless(channel.protocol);
}

/** Whether the session may be gone, though the request may have run. Some servers crash on an id that they do not know. */
export function maySessionBeLost({ status, error, body }: ResponseError, channel: McpChannel): boolean {
  return !isStateless(channel.protocol) && (status === 500 || SESSION_ERROR_PATTERN.test(error?.message ?? body));
}
