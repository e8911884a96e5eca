import { OAuthAuthorizationServer, OAuthError } from "@cloudflare/workers-oauth-provider";
import type { UserPrincipal } from "../access/principal.ts";
import { extendAuthorization, findClientPrincipal, REFRESH_IDLE_SECONDS } from "./authorizations.ts";

/** The data that the OAuth provider stores with each token. */
export interface TokenProps {
  authorizationId: string;
}

/** Creates the authorization server for `<origin>/mcp`. Its tokens are valid for that resource only. */
export function createOAuthServer(origin: string): OAuthAuthorizationServer<Env> {
  return new OAuthAuthorizationServer<Env>({
    issuer: origin,
    resources: [`${origin}/mcp`],
    authorizeEndpoint: "/oauth/authorize",
    tokenEndpoint: "/oauth/token",
    clientRegistrationEndpoint: "/oauth/register",
    refreshTokenTTL: REFRESH_IDLE_SECONDS,
    refreshTokenIdleTTL: REFRESH_IDLE_SECONDS,
    // Editors use redirect URIs with their own schemes, such as cursor://.
    allowPrivateUseRedirectUris: true,
    // The library fetches client metadata documents itself, without Madang's address guard. Only Cloudflare's network
    // limits those requests to public hosts, so they are enabled only on an https origin.
    clientIdMetadataDocumentEnabled: origin.startsWith("https:"),
    async tokenExchangeCallback({ env, userId, props }) {
      const { authorizationId }: TokenProps = props;
      if (await extendAuthorization(env, userId, authorizationId)) return;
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
