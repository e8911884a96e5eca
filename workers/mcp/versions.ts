import { type ApiError, apiError } from "../platform/errors.ts";
import { truncate } from "../platform/text.ts";
import type { Protocol } from "./types.ts";

export const STATELESS_VERSION = "2026-07-28";
export const HANDSHAKE_VERSION = "2025-11-25";

export function isStateless({ transport, version }: Protocol): boolean {
  return transport === "http" && version === STATELESS_VERSION;
}

export function unknownVersionsError(versions: unknown[]): ApiError {
  const newest = STATELESS_VERSION;
  if (versions.length === 0) return apiError("version_missing", { newest });
  return apiError("version_unknown", { versions: truncate(JSON.stringify(versions).slice(1, -1), 100), newest });
}
