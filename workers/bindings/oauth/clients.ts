import { z } from "zod";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { callbackPath } from "../../contract/toolboxes/toolbox.ts";
import { type ApiError, apiError } from "../../platform/errors.ts";
import { checkAddress } from "../../platform/outbound/address.ts";
import { hiddenInUrl } from "../../platform/secrets/mask.ts";
import { settingsOf } from "../../platform/settings.ts";
import { database } from "../../platform/storage/database.ts";
import type { CredentialDestination } from "../credentials/scope.ts";
import { clientPins } from "../tables.ts";
import type { Connection } from "../types.ts";
import type { SigningKey } from "./client-assertion.ts";
import type { AuthorizationServer } from "./discovery.ts";
import { fetchOAuth, type OAuthResponse, providerBusyError } from "./http.ts";
import { quoteRefusal } from "./replies.ts";

const AuthMethod = z.enum(["client_secret_basic", "client_secret_post", "none"]);
type AuthMethod = z.infer<typeof AuthMethod>;

/**
 * Madang's OAuth client at one provider. It is stored with the tokens, so that they go back only to the endpoints that
 * issued them.
 */
export interface OAuthClient {
  id: string;
  /** The secret from dynamic client registration, or of a holder's own client. */
  secret?: string;
  /**
   * Set when the server's owner supplied the client. It names the server whose client secret is read for each request,
   * so that the owner can rotate it.
   */
  ownedBy?: CredentialDestination & { serverId: string };
  /** Set for a holder's own client that signs a JWT in place of sending a secret. */
  signingKey?: SigningKey;
  method: AuthMethod | "private_key_jwt";
  /** Set when the provider wants `client_id` in the body even beside HTTP Basic. Others refuse a request with both. */
  repeatsId?: boolean;
  /** This is empty for a holder's own client, which no browser returns to. */
  redirectUri: string;
  issuer?: string;
  tokenEndpoint: string;
  revocationEndpoint?: string;
}

const Registration = z.object({
  client_id: z.string().min(1),
  client_secret: z.string().optional(),
  token_endpoint_auth_method: AuthMethod.optional().catch(undefined),
});

/** Madang's client metadata, for dynamic registration and for its client ID metadata document. */
export function clientMetadata(env: Env, slug: string) {
  const { PUBLIC_URL } = settingsOf(env);
  return {
    client_name: "Madang",
    client_uri: PUBLIC_URL,
    redirect_uris: [redirectUriOf(env, slug)],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    application_type: /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:|$)/.test(PUBLIC_URL) ? "native" : "web",
  };
}

export function metadataDocumentUrl(env: Env, slug: string): string {
  const settings = settingsOf(env);
  return settings.OAUTH_CLIENT_METADATA_URL ?? `${settings.PUBLIC_URL}/oauth/client/${slug}`;
}

/**
 * Chooses the client for a sign-in: the owner's, else that of the user's current tokens, else a client ID metadata
 * document, else a newly registered one.
 */
export async function chooseClient(
  env: Env,
  { serverId, slug, url, auth }: Connection,
  { metadata }: AuthorizationServer,
  { current, scopes }: { current: OAuthClient | undefined; scopes: string[] },
): Promise<OAuthClient> {
  const supported = AuthMethod.options.filter((name) => metadata.token_endpoint_auth_methods_supported?.includes(name));
  const base = {
    method: supported[0] ?? "client_secret_basic",
    redirectUri: redirectUriOf(env, slug),
    issuer: metadata.issuer,
    tokenEndpoint: metadata.token_endpoint,
    revocationEndpoint: metadata.revocation_endpoint,
  };
  if (auth.type === "oauth" && auth.clientId) {
    const { clientId } = auth;
    const { tokenEndpoint, revocationEndpoint } = base;
    if (!auth.tokenEndpoint) await pinClient(env, { serverId, clientId, tokenEndpoint });
    // A revocation request carries the owner's secret too, and the MCP server chose the metadata. So the revocation
    // endpoint must have the origin of the token endpoint.
    const isSameOrigin = URL.parse(revocationEndpoint ?? "")?.origin === new URL(tokenEndpoint).origin;
    const ownedBy = { serverId, url, auth };
    return { ...base, id: clientId, ownedBy, revocationEndpoint: isSameOrigin ? revocationEndpoint : undefined };
  }
  if (current?.redirectUri === base.redirectUri) return current;
  if (metadata.client_id_metadata_document_supported && providersCanReadDocument(env)) {
    return { ...base, id: metadataDocumentUrl(env, slug), method: "none" };
  }
  // Providers disagree on what goes with HTTP Basic, and not on a secret in the body.
  const asked = supported.includes("client_secret_post") ? "client_secret_post" : supported[0];
  const issued = await register(env, { slug, url, auth }, metadata.registration_endpoint, { method: asked, scopes });
  const method = issued.token_endpoint_auth_method ?? asked ?? base.method;
  return { ...base, id: issued.client_id, secret: issued.client_secret || undefined, method };
}

async function register(
  env: Env,
  { slug, url, auth }: Pick<Connection, "slug" | "url" | "auth">,
  endpoint: string | undefined,
  { method, scopes }: { method: AuthMethod | undefined; scopes: string[] },
): Promise<z.infer<typeof Registration>> {
  if (!endpoint) throw clientRequiredError(env, slug, explain("oauth_registration_missing"));
  const send = async (scope?: string): Promise<OAuthResponse> => {
    const response = await fetchOAuth(env, endpoint, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ ...clientMetadata(env, slug), token_endpoint_auth_method: method, scope }),
    });
    if (response.status >= 500 || response.status === 429) throw providerBusyError(endpoint, response.status);
    return response;
  };
  // Some providers let a client ask only for the scopes that it registered. Keycloak refuses to register `openid`, and
  // yet grants it.
  const first = await send(scopes.join(" ") || undefined);
  const { ok, status, fields } = first.ok || scopes.length === 0 ? first : await send();
  const { data } = Registration.safeParse(fields);
  if (ok && data) return data;
  const quote = ok ? "" : quoteRefusal(fields, hiddenInUrl({ url, auth }));
  throw clientRequiredError(env, slug, explain("oauth_registration_refused", { status, quote }));
}

function redirectUriOf(env: Env, slug: string): string {
  return settingsOf(env).PUBLIC_URL + callbackPath(slug);
}

/**
 * Pins the owner's client to the token endpoint that was discovered first, and throws if the server now names another.
 * The owner's secret must go nowhere else.
 */
async function pinClient(env: Env, pin: typeof clientPins.$inferInsert): Promise<void> {
  const [pinned] = await database(env)
    .insert(clientPins)
    .values(pin)
    .onConflictDoUpdate({ target: [clientPins.serverId, clientPins.clientId], set: { clientId: pin.clientId } })
    .returning();
  if (pinned?.tokenEndpoint === pin.tokenEndpoint) return;
  throw apiError("oauth_provider_changed");
}

function providersCanReadDocument(env: Env): boolean {
  const { OAUTH_CLIENT_METADATA_URL, PUBLIC_URL } = settingsOf(env);
  if (OAUTH_CLIENT_METADATA_URL) return true;
  try {
    checkAddress(PUBLIC_URL, { allowLocal: false });
    return true;
  } catch {
    return false;
  }
}

function clientRequiredError(env: Env, slug: string, cause: Explanation): ApiError {
  return apiError("oauth_client_required", { cause, redirectUri: redirectUriOf(env, slug) });
}
