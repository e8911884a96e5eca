import { OAuthAuthorizationServer, OAuthError } from "@cloudflare/workers-oauth-provider";
import { DEFAULT_TOOLBOX } from "../../contract/toolboxes/toolbox-handles.ts";
import { isWithinRateLimit, refusalOf } from "../../platform/rate-limits.ts";
import { type GatewayEndpoint, parseEndpoint } from "../endpoints.ts";
import { type AuthorizationRef, extendAuthorization, REFRESH_IDLE_SECONDS } from "./authorizations.ts";

// The library wants a fixed list of resources, and users add endpoints at any time. So it knows only `<origin>/mcp`, and
// is told that for every endpoint. Which toolbox a token opens is kept with its authorization.

/** The data that the OAuth provider stores with each token. */
export interface TokenProps {
  authorizationId: string;
  /** The handle of the toolbox that was granted. A grant of the first release has none, and is for the default one. */
  toolbox?: string;
}

/** The scopes that exist. They describe a token and restrict nothing: every one opens its toolbox, and can be refreshed. */
const SCOPES = ["mcp", "offline_access"];

/** The most grants that one request deletes, since each takes several KV operations. Any others expire unused. */
const MAX_REVOKED_GRANTS = 50;

/** Drops the scopes that do not exist. They are not refused, because some clients ask every server for their own. */
export function existingScopes(requested: string[]): string[] {
  return requested.filter((scope) => SCOPES.includes(scope));
}

/**
 * Returns the endpoint that an OAuth request names as its `resource`, and puts the library's one resource in its place.
 * Any other `resource` is left for the library to refuse.
 */
export function takeEndpoint(origin: string, parameters: URLSearchParams): GatewayEndpoint | undefined {
  const [resource = "", ...others] = new Set(parameters.getAll("resource"));
  const url = URL.parse(resource);
  const endpoint = url?.origin === origin && others.length === 0 ? parseEndpoint(url.pathname) : undefined;
  if (endpoint) parameters.set("resource", `${origin}/mcp`);
  return endpoint;
}

/** Rewrites a token request for the library, which also refuses one that names only scopes which were not granted. */
export function adaptTokenRequest(origin: string, sent: Uint8Array): { body: Uint8Array; endpoint?: GatewayEndpoint } {
  const form = new URLSearchParams(new TextDecoder().decode(sent));
  const endpoint = takeEndpoint(origin, form);
  const scope = form.get("scope");
  if (scope) form.set("scope", existingScopes(scope.split(" ")).join(" "));
  return { body: scope || endpoint ? new TextEncoder().encode(form.toString()) : sent, endpoint };
}

/** Makes the library's token response name the resource that the client asked for. */
export async function withResource(response: Response, resource: string): Promise<Response> {
  return Response.json({ ...(await response.json<object>()), resource }, response);
}

/** Creates the gateway's authorization server. Given a toolbox's handle, it issues tokens only for grants of that one. */
export function createOAuthServer(origin: string, wantedToolbox?: string): OAuthAuthorizationServer<Env> {
  return new OAuthAuthorizationServer<Env>({
    issuer: origin,
    resources: [`${origin}/mcp`],
    authorizeEndpoint: "/oauth/authorize",
    tokenEndpoint: "/oauth/token",
    clientRegistrationEndpoint: "/oauth/register",
    scopesSupported: SCOPES,
    refreshTokenTTL: REFRESH_IDLE_SECONDS,
    refreshTokenIdleTTL: REFRESH_IDLE_SECONDS,
    // Editors use redirect URIs with their own schemes, such as cursor://.
    allowPrivateUseRedirectUris: true,
    // The library fetches client metadata documents itself, without Madang's address guard. Only Cloudflare's network
    // limits those requests to public hosts, so they are enabled only on an https origin.
    clientIdMetadataDocumentEnabled: origin.startsWith("https:"),
    async tokenExchangeCallback({ env, userId, props, requestedScope }) {
      const { authorizationId, toolbox = DEFAULT_TOOLBOX }: TokenProps = props;
      if (wantedToolbox && wantedToolbox !== toolbox) {
        throw new OAuthError("invalid_target", { description: "This client was granted another toolbox." });
      }
      if (!(await isWithinRateLimit(env, "writes", `tokens:${userId}`))) {
        const { message: description, retryAfterSeconds } = refusalOf("writes");
        const headers = { "Retry-After": String(retryAfterSeconds) };
        throw new OAuthError("temporarily_unavailable", { description, statusCode: 429, headers });
      }
      // A grant of the first release may hold any scope.
      const accessTokenScope = existingScopes(requestedScope);
      if (await extendAuthorization(env, userId, authorizationId)) return { accessTokenScope };
      throw new OAuthError("invalid_grant", { description: "This client's access has been revoked." });
    },
    // A client's mistakes are answered to the client, and would only fill the operator's log.
    onError() {},
  });
}

/** Returns the authorization that an access token was issued for. Whether that still holds is not checked. */
export async function readAccessToken(env: Env, origin: string, token: string): Promise<AuthorizationRef | null> {
  const valid = await createOAuthServer(origin).validateToken<TokenProps>(`${origin}/mcp`, token, env);
  return valid && { userId: valid.userId, authorizationId: valid.props.authorizationId };
}

/** Deletes the grants and tokens that the library keeps in KV for a user. */
export async function revokeGrants(env: Env, origin: string, userId: string): Promise<void> {
  const oauth = createOAuthServer(origin).getOAuthApi(env);
  const { items } = await oauth.listUserGrants(userId, { limit: MAX_REVOKED_GRANTS });
  await Promise.all(items.map(({ id }) => oauth.revokeGrant(id, userId)));
}
