import { createHash, randomUUID } from "node:crypto";
import { SERVERS_URL } from "./addresses.ts";

/** The client that a server's owner has made at the provider. All other clients register themselves. */
export const OWNERS_CLIENT = { clientId: "mail-client", clientSecret: "mail-client-secret" };

const HOUR = 3600;

/** All that the provider remembers. It is plain JSON, so that it can be recorded with a data folder. */
export interface ProviderState {
  clientSecrets: Record<string, string>;
  grants: Grant[];
}

interface Grant {
  account: string;
  clientId: string;
  resource: string;
  code?: { value: string; challenge: string; redirectUri: string };
  accessToken?: string;
  refreshToken?: string;
}

export type Provider = ReturnType<typeof openProvider>;

/**
 * An OAuth provider whose users agree at once. A browser says who it is with the parameter `account`. Each code and
 * refresh token works once, and only for the client that it was issued to.
 */
export function openProvider(
  state: ProviderState = { clientSecrets: { [OWNERS_CLIENT.clientId]: OWNERS_CLIENT.clientSecret }, grants: [] },
) {
  /** The account of each refresh so far. */
  const refreshes: string[] = [];

  function register() {
    const client = { client_id: randomUUID(), client_secret: randomUUID() };
    state.clientSecrets[client.client_id] = client.client_secret;
    return Response.json(client, { status: 201 });
  }

  function authorize({ account, client_id, resource, redirect_uri, code_challenge, ...query }: Record<string, string>) {
    const code = { value: randomUUID(), challenge: code_challenge, redirectUri: redirect_uri };
    state.grants.push({ account, clientId: client_id, resource, code });
    return Response.redirect(`${redirect_uri}?${new URLSearchParams({ code: code.value, state: query.state })}`, 302);
  }

  function isRedeemedBy({ code, refreshToken }: Grant, form: Record<string, string>) {
    if (form.grant_type === "refresh_token") return refreshToken !== undefined && refreshToken === form.refresh_token;
    const challenge = createHash("sha256").update(String(form.code_verifier)).digest("base64url");
    return code?.challenge === challenge && code.value === form.code && code.redirectUri === form.redirect_uri;
  }

  function issueTokens(authorization: string, form: Record<string, string>) {
    const [clientId, secret] = atob(authorization.replace("Basic ", "")).split(":");
    if (!secret || state.clientSecrets[clientId] !== secret) {
      return Response.json({ error: "invalid_client" }, { status: 401 });
    }
    const grant = state.grants.find((grant) => grant.clientId === clientId && isRedeemedBy(grant, form));
    if (!grant || grant.resource !== form.resource) return Response.json({ error: "invalid_grant" }, { status: 400 });
    if (form.grant_type === "refresh_token") refreshes.push(grant.account);
    Object.assign(grant, { code: undefined, accessToken: randomUUID(), refreshToken: randomUUID() });
    return Response.json({
      token_type: "Bearer",
      access_token: grant.accessToken,
      refresh_token: grant.refreshToken,
      // Madang seals a token's expiry, so no test can move it. A century keeps one kind of token usable as it is.
      expires_in: clientId === OWNERS_CLIENT.clientId ? HOUR : 100 * 365 * 24 * HOUR,
    });
  }

  return {
    state,
    refreshes,
    /** Answers the provider's own paths, and gives undefined for any other. */
    async handle(request: Request) {
      const { pathname, searchParams } = new URL(request.url);
      const [, resourcePath] = pathname.split("/.well-known/oauth-protected-resource");
      if (resourcePath) {
        return Response.json({ resource: SERVERS_URL + resourcePath, authorization_servers: [SERVERS_URL] });
      }
      if (pathname === "/.well-known/oauth-authorization-server") return Response.json(METADATA);
      if (pathname === "/register") return register();
      if (pathname === "/authorize") return authorize(Object.fromEntries(searchParams));
      if (pathname !== "/token") return undefined;
      const form = Object.fromEntries(new URLSearchParams(await request.text()));
      return issueTokens(request.headers.get("authorization") ?? "", form);
    },
    /** Whose access token a request carries, if the token is for the URL that the request went to. */
    accountOf({ url, headers }: Request) {
      const carries = ({ accessToken }: Grant) =>
        accessToken && headers.get("authorization") === `Bearer ${accessToken}`;
      return state.grants.find((grant) => grant.resource === url && carries(grant))?.account;
    },
    expireAccessTokens(resource: string) {
      for (const grant of state.grants) if (grant.resource === resource) grant.accessToken = undefined;
    },
  };
}

const METADATA = {
  issuer: SERVERS_URL,
  authorization_endpoint: `${SERVERS_URL}/authorize`,
  token_endpoint: `${SERVERS_URL}/token`,
  registration_endpoint: `${SERVERS_URL}/register`,
  response_types_supported: ["code"],
  code_challenge_methods_supported: ["S256"],
  token_endpoint_auth_methods_supported: ["client_secret_basic"],
};
