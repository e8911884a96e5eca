import { DEFAULT_TOOLBOX } from "../contract/toolboxes/toolbox-handles.ts";
import { apiError } from "../platform/errors.ts";
import type { Bearer, Principal } from "./principal.ts";

// The rules say what a user may do. A token or a client only ever narrows that, by the limits in this file.

function bearerOf({ via }: Principal): Bearer | undefined {
  return "scope" in via ? via : undefined;
}

/** Throws 403 for a token that opens only the gateway. */
export function requireApiScope(principal: Principal): void {
  if (bearerOf(principal)?.scope === "mcp") throw apiError("token_only_for_gateway");
}

/**
 * Returns the handle of the toolbox that a request is for. One that names none is for the token's only toolbox, or else
 * for the default one. Naming another than the token's is 403, whether or not it exists.
 */
export function permittedToolbox(principal: Principal, named: string | undefined): string {
  const only = bearerOf(principal)?.toolbox;
  if (only && named !== undefined && named !== only) throw apiError("token_for_other_toolbox", { toolbox: only });
  return named ?? only ?? DEFAULT_TOOLBOX;
}

/** Returns when a new token expires: as wanted, but no later than the token that makes it. Null is never. */
export function permittedExpiry(principal: Principal, wanted: Date | null): Date | null {
  const own = bearerOf(principal)?.expiresAt;
  return own && !(wanted && wanted < own) ? own : wanted;
}

/** Throws 403 for a token that expires, because a client that it approved would go on after that. */
export function requireNoExpiry(principal: Principal): void {
  if (bearerOf(principal)?.expiresAt) throw apiError("token_expires_before_client");
}

/** Throws 403 for any token, so that an agent cannot approve its own call. */
export function requireCookieToDecide(principal: Principal): void {
  if (bearerOf(principal)) throw apiError("approval_needs_cookie");
}
