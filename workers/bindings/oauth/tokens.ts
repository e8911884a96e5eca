import { z } from "zod";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { encodeBase64 } from "../../platform/bytes.ts";
import { ApiError, logFailure } from "../../platform/errors.ts";
import { readClientSecret } from "../../registry/registration/client-secrets.ts";
import type { AuthMethod, OAuthClient } from "./clients.ts";
import { fetchOAuth, type OAuthResponse } from "./http.ts";

const REFRESH_AHEAD_MS = 60_000;

/** What a user agreed to. It stays the same through every refresh. */
export interface Consent {
  client: OAuthClient;
  scopes: string[];
  /** The resource indicator, exactly as the server's metadata spells it. */
  resource?: string;
}

export interface Tokens extends Consent {
  accessToken: string;
  refreshToken?: string;
  refreshAt?: number;
  expiresAt?: number;
}

/**
 * The result of a token request. A failure is `final` when a retry with the same grant cannot help. `error` is OAuth's
 * error code.
 */
export type TokenResult =
  { tokens: Tokens } | { tokens?: undefined; cause: Explanation; error?: string; final: boolean };

const TokenResponse = z.object({
  access_token: z.string().regex(/^[\x20-\x7e]+$/),
  refresh_token: z.string().optional(),
  expires_in: z.coerce.number().positive().optional().catch(undefined),
});
// Only the error code is read, because `error_description` could echo a secret.
const TokenErrorResponse = z.object({ error: z.string().regex(/^[a-z_]{1,40}$/) });

export function exchangeCode(env: Env, consent: Consent, code: string, verifier: string): Promise<TokenResult> {
  const redirect_uri = consent.client.redirectUri;
  return requestTokens(env, consent, { grant_type: "authorization_code", code, code_verifier: verifier, redirect_uri });
}

export function refreshTokens(env: Env, consent: Consent, refreshToken: string): Promise<TokenResult> {
  return requestTokens(env, consent, { grant_type: "refresh_token", refresh_token: refreshToken });
}

/** Revokes the tokens, if the provider has a revocation endpoint. It never rejects: Madang has already erased them. */
export async function revokeTokens(env: Env, { client, accessToken, refreshToken }: Tokens): Promise<void> {
  const { revocationEndpoint } = client;
  if (!revocationEndpoint) return;
  const revoke = async (token_type_hint: string, token: string | undefined) =>
    token && post(env, revocationEndpoint, await withSecret(env, client), { token, token_type_hint });
  await Promise.allSettled([revoke("refresh_token", refreshToken), revoke("access_token", accessToken)]);
}

async function requestTokens(env: Env, consent: Consent, grant: Record<string, string>): Promise<TokenResult> {
  const { client, scopes, resource } = consent;
  const fields = resource ? { ...grant, resource } : grant;
  const sentAt = Date.now();
  let { method } = client;
  let response: OAuthResponse;
  try {
    const clientWithSecret = await withSecret(env, client);
    response = await post(env, client.tokenEndpoint, clientWithSecret, fields);
    if (clientWithSecret.secret && mayBeWrongMethod(response)) {
      const other: AuthMethod = method === "client_secret_post" ? "client_secret_basic" : "client_secret_post";
      const second = await post(env, client.tokenEndpoint, { ...clientWithSecret, method: other }, fields);
      if (!mayBeWrongMethod(second)) [response, method] = [second, other];
    }
  } catch (error) {
    if (error instanceof ApiError) return { cause: error.explanation, final: false };
    logFailure("A client secret could not be read", error);
    return { cause: explain("storage_failed"), final: false };
  }
  const { data } = TokenResponse.safeParse(response.fields);
  if (!response.ok || !data) return tokenFailureOf(response, client);
  const lifetime = data.expires_in && data.expires_in * 1000;
  return {
    tokens: {
      client: { ...client, method },
      scopes,
      resource,
      accessToken: data.access_token,
      refreshToken: data.refresh_token || grant.refresh_token,
      expiresAt: lifetime && sentAt + lifetime,
      refreshAt: lifetime && sentAt + lifetime - Math.min(REFRESH_AHEAD_MS, lifetime / 4),
    },
  };
}

/**
 * Whether the client may have used the wrong authentication method. Providers report that under many codes, but never
 * as `invalid_grant`.
 */
function mayBeWrongMethod({ status, fields }: OAuthResponse): boolean {
  const refused = [400, 401, 403].includes(status) || (status === 200 && fields?.error !== undefined);
  return refused && fields?.error !== "invalid_grant";
}

function tokenFailureOf({ status, fields }: OAuthResponse, client: OAuthClient): TokenResult {
  const error = TokenErrorResponse.safeParse(fields).data?.error;
  const isTransient =
    status >= 500 || status === 429 || error === "temporarily_unavailable" || error === "server_error";
  // A wrong client secret is not final: once the owner corrects it, every user's grant works again.
  const ownersFault = client.ownedBy !== undefined && error === "invalid_client";
  return {
    cause: error ? explain("oauth_token_refused", { error }) : explain("oauth_token_missing", { status }),
    error,
    final: !isTransient && !ownersFault && (error !== undefined || status === 400 || status === 401),
  };
}

async function withSecret(env: Env, client: OAuthClient): Promise<OAuthClient> {
  return client.ownedBy ? { ...client, secret: (await readClientSecret(env, client.ownedBy)) ?? undefined } : client;
}

function post(
  env: Env,
  url: string,
  { id, secret, method }: OAuthClient,
  fields: Record<string, string>,
): Promise<OAuthResponse> {
  const headers = new Headers({ "content-type": "application/x-www-form-urlencoded" });
  const body = new URLSearchParams(fields);
  if (secret && method === "client_secret_basic") {
    const pair = `${encodeURIComponent(id)}:${encodeURIComponent(secret)}`;
    headers.set("authorization", `Basic ${encodeBase64(new TextEncoder().encode(pair))}`);
  } else {
    body.set("client_id", id);
    if (secret && method === "client_secret_post") body.set("client_secret", secret);
  }
  return fetchOAuth(env, url, { method: "POST", headers, body: body.toString() });
}
