import { ApiError } from "../platform/errors.ts";
import { truncate } from "../platform/text.ts";
import type { Protocol } from "./types.ts";

export const STATELESS_VERSION = "2026-07-28";
export const HANDSHAKE_VERSION = "2025-11-25";

export function isStateless({ transport, version }: Protocol): boolean {
  return transport === "http" && version === STATELESS_VERSION;
}

export function unknownVersionsError(versions: unknown[]): ApiError {
  const message = versions.length
    ? `The server speaks only MCP ${truncate(JSON.stringify(versions).slice(1, -1), 100)}, which Madang does not know.`
    : "The server's handshake names no protocol version.";
  return new ApiError("protocol_error", message, {
    hint: `Madang speaks the revisions from 2024-11-05 to ${STATELESS_VERSION}.`,
  });
}
