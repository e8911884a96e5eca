import { type SQL, sql } from "drizzle-orm";
import type { Bearer } from "../access/principal.ts";
import { ownOriginOf } from "../accounts/origins.ts";
import { storedToken, teamTokenPrincipalQuery } from "../accounts/teams/team-tokens.ts";
import { bearerTokenOf, isApiToken, tokenPrincipalQuery } from "../accounts/tokens.ts";
import { type ResolvedToolbox, resolveStoredToolbox, toolboxBy } from "../bindings/toolbox/toolboxes.ts";
import { DEFAULT_TOOLBOX } from "../contract/toolboxes/toolbox-handles.ts";
import { sha256 } from "../platform/bytes.ts";
import { ApiError } from "../platform/errors.ts";
import { placeholder, runQueries } from "../platform/storage/queries.ts";
import { parseEndpoint } from "./endpoints.ts";
import { type AuthorizationRef, clientPrincipalQuery, storedAuthorization } from "./oauth/authorizations.ts";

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
  const token = bearerTokenOf(request);
  if (!token) return null;
  const named = endpoint.toolbox ?? null;
  const { principal, toolbox } = await (isApiToken(token)
    ? readByApiToken(env, token, named)
    : readByAccessToken(env, ownOriginOf(env, request), token, named));
  if (!principal) return null;
  const { type, id, name } = principal.via;
  return {
    userId: principal.user?.id ?? null,
    via: { type, id, name },
    toolbox: resolveStoredToolbox(toolbox, principal, endpoint.toolbox),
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

// A principal and its toolbox are read in one trip to D1. So the toolbox's query finds its caller by the token too.

/** Builds the query for the toolbox that a request names, or else its token's only one, or else the default one. */
function toolboxOfBearer<Values>({ callerId, toolbox }: { callerId: SQL; toolbox: SQL }) {
  const handle = sql`coalesce(${placeholder("named")}, ${toolbox}, ${DEFAULT_TOOLBOX})`;
  return toolboxBy<Values & { named: string | null }>(handle, callerId);
}

const toolboxOfToken = toolboxOfBearer<{ hash: string }>(storedToken);
const toolboxOfClient = toolboxOfBearer<AuthorizationRef>(storedAuthorization);

async function readByApiToken(env: Env, token: string, named: string | null) {
  const hash = await sha256(token);
  const [ofUser, ofTeam, toolbox] = await runQueries(env, [
    tokenPrincipalQuery(env, hash),
    teamTokenPrincipalQuery(env, hash),
    toolboxOfToken(env, { hash, named }),
  ]);
  return { principal: ofUser ?? ofTeam, toolbox };
}

async function readByAccessToken(env: Env, origin: string, token: string, named: string | null) {
  const { readAccessToken } = await import("./oauth/oauth-server.ts");
  const authorization = allowsOAuth(origin) && (await readAccessToken(env, origin, token));
  if (!authorization) return { principal: null, toolbox: undefined };
  const [principal, toolbox] = await runQueries(env, [
    clientPrincipalQuery(env, authorization),
    toolboxOfClient(env, { ...authorization, named }),
  ]);
  return { principal, toolbox };
}

export function allowsOAuth(origin: string): boolean {
  return /^https:|^http:\/\/(localhost|127\.0\.0\.1)(:|$)/.test(origin);
}
