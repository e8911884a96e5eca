import { type ApiError, apiError } from "../platform/errors.ts";
import { truncate } from "../platform/text.ts";
import type { Endpoint, Protocol } from "./types.ts";

export const STATELESS_VERSION = "2026-07-28";
export const HANDSHAKE_VERSION = "2025-11-25";

export function isStateless({ transport, version }: Protocol): boolean {
  return transport === "http" && version === STATELESS_VERSION;
}

type KnownProtocol = Pick<Endpoint, "protocol" | "pinnedProtocol">;

/** The protocol that a server was last seen to speak, unless it has since been pinned to another version. */
export function rememberedProtocol({ protocol, pinnedProtocol }: KnownProtocol): Protocol | null {
  return protocol && (!pinnedProtocol || pinnedProtocol === protocol.version) ? protocol : null;
}

export function isKnownStateless({ protocol, pinnedProtocol }: KnownProtocol): boolean {
  return pinnedProtocol ? pinnedProtocol === STATELESS_VERSION : Boolean(protocol && isStateless(protocol));
}

/** The error for a server that does not speak its pinned version. `offered` are those that it has named instead. */
export function pinRefusedError(pinned: string, offered: unknown[]): ApiError {
  return apiError("pinned_version_refused", {
    pinned,
    versions: truncate(offered.filter((version) => typeof version === "string").join(", "), 100),
  });
}

export function unknownVersionsError(versions: unknown[]): ApiError {
  const newest = STATELESS_VERSION;
  if (versions.length === 0) return apiError("version_missing", { newest });
  return apiError("version_unknown", { versions: truncate(JSON.stringify(versions).slice(1, -1), 100), newest });
}
