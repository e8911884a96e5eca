import type { Bearer, BearerPrincipal, TeamTokenPrincipal } from "../access/principal.ts";
import { ownOriginOf } from "../accounts/origins.ts";
import { findTokenHolder } from "../accounts/teams/team-tokens.ts";
import { bearerTokenOf, isApiToken } from "../accounts/tokens.ts";
import { type ResolvedToolbox, resolveToolbox } from "../bindings/toolbox/toolboxes.ts";
import { ApiError } from "../platform/errors.ts";
import { parseEndpoint } from "./endpoints.ts";

/** Who sends an MCP request, and to which endpoint. It is plain JSON. */
export interface GatewayCaller {
  /** This is null for a team's token. `toolbox.callerId` identifies either kind of caller. */
  userId: string | null;
  /** The API token or the OAuth client that the request came with. */
  via: Pick<Bearer, "type" | "id" | "name">;
  toolbox: ResolvedToolbox;
  /** The slug in `/mcp/{toolbox}/{server}`, which may not be in the toolbox. It is null at a merged endpoint. */
  server: string | null;
}

/** Gives null for a request without a valid token. It throws 403 or 404 for a toolbox that the token does not open. */
export async function identifyCaller(
  env: Env,
  request: Request,
  endpoint: { toolbox?: string; server?: string },
): Promise<GatewayCaller | null> {
  const principal = await authenticate(env, request);
  if (!principal) return null;
  const { type, id, name } = principal.via;
  return {
    userId: principal.user?.id ?? null,
    via: { type, id, name },
    toolbox: await resolveToolbox(env, principal, endpoint.toolbox),
    server: endpoint.server ?? null,
  };
}

/** Judges a standing stream's request as if it came now. It gives null if it would be refused. */
export async function identifyAgain(env: Env, request: Request): Promise<GatewayCaller | null> {
  const endpoint = parseEndpoint(new URL(request.url).pathname);
  try {
    return endpoint ? await identifyCaller(env, request, endpoint) : null;
  } catch (error) {
    if (error instanceof ApiError && (error.code === "forbidden" || error.code === "not_found")) return null;
    throw error;
  }
}

async function authenticate(env: Env, request: Request): Promise<BearerPrincipal | TeamTokenPrincipal | null> {
  const token = bearerTokenOf(request);
  if (!token) return null;
  if (isApiToken(token)) return findTokenHolder(env, token);
  const origin = ownOriginOf(env, request);
  if (!allowsOAuth(origin)) return null;
  const { authenticateAccessToken } = await import("./oauth-server.ts");
  return authenticateAccessToken(env, origin, token);
}

export function allowsOAuth(origin: string): boolean {
  return /^https:|^http:\/\/(localhost|127\.0\.0\.1)(:|$)/.test(origin);
}
