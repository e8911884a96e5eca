import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { encodeBase64 } from "../../platform/bytes.ts";
import { ApiError, logFailure } from "../../platform/errors.ts";
import { readClientSecret } from "../../registry/registration/client-secrets.ts";
import { signAssertion } from "./client-assertion.ts";
import type { OAuthClient } from "./clients.ts";
import { fetchOAuth, type OAuthResponse } from "./http.ts";
import { quoteRefusal, readErrorCode, readIssuedTokens } from "./replies.ts";

const REFRESH_AHEAD_MS = 60_000;
/** The codes of a failure that passes, in OAuth and at Slack, which sends its own under HTTP 200. */
const TRANSIENT_ERROR = /^(temporarily_unavailable|server_error|internal_error|service_unavailable|ratelimited)$/;
/** The codes for a wrong client secret, in OAuth, at Slack and at GitHub. */
const CLIENT_ERROR = /^(invalid_client|bad_client_secret|incorrect_client_credentials)$/;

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
  /** Set when the client got the tokens by `client_credentials`, and so can get new ones by itself. */
  isClientsOwn?: boolean;
  refreshAt?: number;
  expiresAt?: number;
}

/**
 * The result of a token request. A failure is `final` when a retry with the same grant cannot help. `error` is OAuth's
 * error code.
 */
export type TokenResult =
  { tokens: Tokens } | { tokens?: undefined; cause: Explanation; error?: string; final: boolean };

/** Redeems an authorization code. A refusal quotes the provider, without what was sent to it or any of `otherSecrets`. */
export function exchangeCode(
  env: Env,
  consent: Consent,
  { code, verifier }: { code: string; verifier: string },
  otherSecrets: string[],
): Promise<TokenResult> {
  const redirect_uri = consent.client.redirectUri;
  const grant = { grant_type: "authorization_code", code, code_verifier: verifier, redirect_uri };
  return requestTokens(env, consent, grant, ({ fields }, { id, secret }) =>
    quoteRefusal(fields, [code, verifier, secret, secret && basicCredentials(id, secret), ...otherSecrets]),
  );
}

/** Gets a client's first tokens by `client_credentials`. A refusal quotes the provider, as that of a code does. */
export function requestClientTokens(env: Env, consent: Consent, otherSecrets: string[]): Promise<TokenResult> {
  return requestTokens(env, consent, clientGrantOf(consent), ({ fields }, { id, secret }) =>
    quoteRefusal(fields, [secret, secret && basicCredentials(id, secret), ...otherSecrets]),
  );
}

function clientGrantOf({ scopes }: Consent): Record<string, string> {
  return { grant_type: "client_credentials", ...(scopes.length > 0 && { scope: scopes.join(" ") }) };
}

export function isRenewable({ refreshToken, isClientsOwn }: Tokens): boolean {
  return Boolean(refreshToken || isClientsOwn);
}

/**
 * Gets tokens in place of renewable ones. A refusal gives only its error code. It may reach a model, and the provider's
 * words could hold any earlier token.
 */
export function refreshTokens(env: Env, tokens: Tokens): Promise<TokenResult> {
  const { isClientsOwn, refreshToken = "" } = tokens;
  const grant = isClientsOwn ? clientGrantOf(tokens) : { grant_type: "refresh_token", refresh_token: refreshToken };
  return requestTokens(env, tokens, grant, () => "");
}

/** Revokes the tokens, if the provider has a revocation endpoint. It never rejects: Madang has already erased them. */
export async function revokeTokens(env: Env, { client, accessToken, refreshToken }: Tokens): Promise<void> {
  const { revocationEndpoint } = client;
  if (!revocationEndpoint) return;
  const revoke = async (token_type_hint: string, token: string | undefined) =>
    token && post(env, revocationEndpoint, await withSecret(env, client), { token, token_type_hint });
  await Promise.allSettled([revoke("refresh_token", refreshToken), revoke("access_token", accessToken)]);
}

async function requestTokens(
  env: Env,
  consent: Consent,
  grant: Record<string, string>,
  quote: (refusal: OAuthResponse, client: OAuthClient) => string,
): Promise<TokenResult> {
  const { client, scopes, resource } = consent;
  const sentAt = Date.now();
  let attempt: TokenAttempt;
  try {
    attempt = await postByEachMethod(env, await withSecret(env, client), resource ? { ...grant, resource } : grant);
  } catch (error) {
    if (error instanceof ApiError) return { cause: error.explanation, final: false };
    logFailure("A client secret could not be read", error);
    return { cause: explain("storage_failed"), final: false };
  }
  const { response, sentAs } = attempt;
  const issued = readIssuedTokens(response.fields);
  if (!response.ok || !issued) return tokenFailureOf(response, client, issued ? "" : quote(response, sentAs));
  const lifetime = issued.expiresIn && issued.expiresIn * 1000;
  return {
    tokens: {
      client: { ...client, method: sentAs.method, repeatsId: sentAs.repeatsId },
      scopes,
      resource,
      accessToken: issued.accessToken,
      refreshToken: issued.refreshToken ?? grant.refresh_token,
      ...(grant.grant_type === "client_credentials" && { isClientsOwn: true }),
      expiresAt: lifetime && sentAt + lifetime,
      refreshAt: lifetime && sentAt + lifetime - Math.min(REFRESH_AHEAD_MS, lifetime / 4),
    },
  };
}

interface TokenAttempt {
  response: OAuthResponse;
  /** The client with its secret or its signed assertion, and with the way in which it authenticated. */
  sentAs: OAuthClient;
}

/**
 * Posts a token request. If the client is refused, it tries the other of HTTP Basic and the body, and then HTTP Basic
 * with `client_id` if the provider missed that. Returns the attempt that got past the refusal, or else the first.
 */
async function postByEachMethod(env: Env, client: OAuthClient, fields: Record<string, string>): Promise<TokenAttempt> {
  const send = async (sentAs: OAuthClient): Promise<TokenAttempt> => ({
    sentAs,
    response: await post(env, client.tokenEndpoint, sentAs, fields),
  });
  const { id, signingKey, issuer, tokenEndpoint } = client;
  if (signingKey) {
    // Providers differ in whether an assertion's audience is their issuer or their token endpoint.
    const sendFor = async (audience: string) =>
      send({ ...client, secret: await signAssertion(signingKey, id, audience) });
    const attempt = await sendFor(issuer ?? tokenEndpoint);
    if (!issuer || attempt.response.fields?.error === "invalid_scope" || !mayBeWrongMethod(attempt.response))
      return attempt;
    return sendFor(tokenEndpoint);
  }
  const first = await send(client);
  if (!client.secret || !mayBeWrongMethod(first.response)) return first;
  const wasInBody = client.method === "client_secret_post";
  const second = await send({ ...client, method: wasInBody ? "client_secret_basic" : "client_secret_post" });
  if (!mayBeWrongMethod(second.response)) return second;
  const basic = wasInBody ? second : first;
  if (client.repeatsId || !/client.?id/i.test(JSON.stringify(basic.response.fields))) return first;
  const third = await send({ ...client, method: "client_secret_basic", repeatsId: true });
  return mayBeWrongMethod(third.response) ? first : third;
}

/**
 * Whether the client may have used the wrong authentication method. Providers report that under many codes, but never
 * as `invalid_grant`.
 */
function mayBeWrongMethod({ status, fields }: OAuthResponse): boolean {
  const refused = [400, 401, 403].includes(status) || (status === 200 && fields?.error !== undefined);
  return refused && fields?.error !== "invalid_grant";
}

function tokenFailureOf({ status, fields }: OAuthResponse, client: OAuthClient, quote: string): TokenResult {
  const error = readErrorCode(fields);
  const isTransient = status >= 500 || status === 429 || TRANSIENT_ERROR.test(error ?? "");
  // A wrong client secret is not final: once the owner corrects it, every user's grant works again.
  const ownersFault = client.ownedBy !== undefined && CLIENT_ERROR.test(error ?? "");
  return {
    cause: error ? explain("oauth_token_refused", { error, quote }) : explain("oauth_token_missing", { status, quote }),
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
  { id, secret, method, repeatsId }: OAuthClient,
  fields: Record<string, string>,
): Promise<OAuthResponse> {
  const headers = new Headers({ "content-type": "application/x-www-form-urlencoded" });
  const body = new URLSearchParams(fields);
  if (secret && method === "client_secret_basic") {
    headers.set("authorization", `Basic ${basicCredentials(id, secret)}`);
    if (repeatsId) body.set("client_id", id);
  } else {
    body.set("client_id", id);
    if (secret && method === "client_secret_post") body.set("client_secret", secret);
    if (secret && method === "private_key_jwt") {
      body.set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
      body.set("client_assertion", secret);
    }
  }
  return fetchOAuth(env, url, { method: "POST", headers, body: body.toString() });
}

function basicCredentials(id: string, secret: string): string {
  return encodeBase64(new TextEncoder().encode(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`));
}
