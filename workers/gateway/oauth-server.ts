import { OAuthAuthorizationServer, OAuthError } from "@cloudflare/workers-oauth-provider";
import type { UserPrincipal } from "../access/principal.ts";
import { extendAuthorization, findClientPrincipal, REFRESH_IDLE_SECONDS } from "./authorizations.ts";

/** The data that the OAuth provider stores with each token. */
export interface TokenProps {
  authorizationId: string;
}

/** The scopes that exist. They describe a token and restrict nothing: every one opens `/mcp`, and can be refreshed. */
const SCOPES = ["mcp", "offline_access"];

/** The most grants that one request deletes, since each takes several KV operations. Any others expire unused. */
const MAX_REVOKED_GRANTS = 50;

/** Drops the scopes that do not exist. They are not refused, because some clients ask every server for their own. */
export function existingScopes(requested: string[]): string[] {
  return requested.filter((scope) => SCOPES.includes(scope));
}

/** Drops the same scopes from a token request. The library refuses one that names only scopes which were not granted. */
export function withExistingScopes(body: Uint8Array): Uint8Array {
  const form = new URLSearchParams(new TextDecoder().decode(body));
  const scope = form.get("scope");
  if (!scope) return body;
  form.set("scope", existingScopes(scope.split(" ")).join(" "));
  return new TextEncoder().encode(form.toString());
}

/** Creates the authorization server for `<origin>/mcp`. Its tokens are valid for that resource only. */
export function createOAuthServer(origin: string): OAuthAuthorizationServer<Env> {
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
      const { authorizationId }: TokenProps = props;
      // A grant of the first release may hold any scope.
      const accessTokenScope = existingScopes(requestedScope);
      if (await extendAuthorization(env, userId, authorizationId)) return { accessTokenScope };
      throw new OAuthError("invalid_grant", { description: "This client's access has been revoked." });
    },
    // A client's mistakes are answered to the client, and would only fill the operator's log.
    onError() {},
  });
}

export async function authenticateAccessToken(env: Env, origin: string, token: string): Promise<UserPrincipal | null> {
  const valid = await createOAuthServer(origin).validateToken<TokenProps>(`${origin}/mcp`, token, env);
  return valid && findClientPrincipal(env, valid.userId, valid.props.authorizationId);
}

/** Deletes the grants and tokens that the library keeps in KV for a user. */
export async function revokeGrants(env: Env, origin: string, userId: string): Promise<void> {
  const oauth = createOAuthServer(origin).getOAuthApi(env);
  const { items } = await oauth.listUserGrants(userId, { limit: MAX_REVOKED_GRANTS });
  await Promise.all(items.map(({ id }) => oauth.revokeGrant(id, userId)));
}
