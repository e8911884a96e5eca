import { type SQL, sql } from "drizzle-orm";
import type { Bearer, UserPrincipal } from "../access/principal.ts";
import { ownOriginOf } from "../accounts/origins.ts";
import { isTeamToken, storedToken, teamTokenPrincipalQuery } from "../accounts/teams/team-tokens.ts";
import { bearerTokenOf, isApiToken, tokenPrincipalQuery } from "../accounts/tokens.ts";
import { type ResolvedToolbox, resolveStoredToolbox, toolboxBy } from "../bindings/toolbox/toolboxes.ts";
import { DEFAULT_TOOLBOX } from "../contract/toolboxes/toolbox-handles.ts";
import { sha256 } from "../platform/bytes.ts";
import { ApiError } from "../platform/errors.ts";
import { type PreparedQuery, placeholder, runQueries } from "../platform/storage/queries.ts";
import { type GatewayEndpoint, parseEndpoint } from "./endpoints.ts";
import { type AuthorizationRef, clientPrincipalQuery, storedAuthorization } from "./oauth/authorizations.ts";

/** Who sends an MCP request, and to which endpoint. It is plain JSON. */
export interface GatewayCaller extends Pick<UserPrincipal, "auditFullUntil"> {
  /** This is null for a team's token. `toolbox.callerId` identifies either kind of caller. */
  userId: string | null;
  /** The API token or the OAuth client that the request came with. */
  via: Pick<Bearer, "type" | "id" | "name">;
  toolbox: ResolvedToolbox;
  /** The slug in `/mcp/{toolbox}/{server}`, which may not be in the toolbox. It is null at a merged endpoint. */
  server: string | null;
}

/** Gives null for a request without a valid token. It throws 403 or 404 for a toolbox that the token does not open. */
export async function identifyGatewayCaller(
  env: Env,
  request: Request,
  endpoint: GatewayEndpoint,
): Promise<GatewayCaller | null> {
  const identified = await identifyAndRead(env, request, endpoint, undefined);
  return identified?.caller ?? null;
}

/**
 * Judges a standing stream's request as if it came now, and runs `query` in the same trip to D1. It gives null if the
 * request would be refused.
 */
export async function identifyAgain<Result>(
  env: Env,
  request: Request,
  query: PreparedQuery<Result>,
): Promise<{ caller: GatewayCaller; result: Result } | null> {
  const endpoint = parseEndpoint(new URL(request.url).pathname);
  try {
    return endpoint ? await identifyAndRead(env, request, endpoint, query) : null;
  } catch (error) {
    if (error instanceof ApiError && (error.code === "forbidden" || error.code === "not_found")) return null;
    throw error;
  }
}

async function identifyAndRead<Query extends PreparedQuery<unknown> | undefined>(
  env: Env,
  request: Request,
  endpoint: GatewayEndpoint,
  query: Query,
) {
  const bearer = await queriesOfBearer(env, request, endpoint.toolbox ?? null);
  if (!bearer) return null;
  const [principal, toolbox, result] = await runQueries(env, [bearer.principal, bearer.toolbox, query]);
  if (!principal) return null;
  const { type, id, name } = principal.via;
  const caller: GatewayCaller = {
    userId: principal.user?.id ?? null,
    auditFullUntil: principal.auditFullUntil,
    via: { type, id, name },
    toolbox: resolveStoredToolbox(toolbox, principal, endpoint.toolbox),
    server: endpoint.server ?? null,
  };
  return { caller, result };
}

// A principal and its toolbox are read in one trip to D1. So the toolbox's query finds its caller by the token too.

/** Builds the query for the toolbox that a request names, or else its token's only one, or else the default one. */
function toolboxOfBearer<Values>({ callerId, toolbox }: { callerId: SQL; toolbox: SQL }) {
  const handle = sql`coalesce(${placeholder("named")}, ${toolbox}, ${DEFAULT_TOOLBOX})`;
  return toolboxBy<Values & { named: string | null }>(handle, callerId);
}

const toolboxOfToken = toolboxOfBearer<{ hash: string }>(storedToken);
const toolboxOfClient = toolboxOfBearer<AuthorizationRef>(storedAuthorization);

/** Gives the queries for the principal and the toolbox of a request's token, or null if that cannot be a valid one. */
async function queriesOfBearer(env: Env, request: Request, named: string | null) {
  const token = bearerTokenOf(request);
  if (!token) return null;
  if (isApiToken(token)) {
    const hash = await sha256(token);
    return {
      principal: isTeamToken(token) ? teamTokenPrincipalQuery(env, hash) : tokenPrincipalQuery(env, hash),
      toolbox: toolboxOfToken(env, { hash, named }),
    };
  }
  const origin = ownOriginOf(env, request);
  if (!allowsOAuth(origin)) return null;
  const { readAccessToken } = await import("./oauth/oauth-server.ts");
  const authorization = await readAccessToken(env, origin, token);
  if (!authorization) return null;
  return {
    principal: clientPrincipalQuery(env, authorization),
    toolbox: toolboxOfClient(env, { ...authorization, named }),
  };
}

export function allowsOAuth(origin: string): boolean {
  return /^https:|^http:\/\/(localhost|127\.0\.0\.1)(:|$)/.test(origin);
}
