import { z } from "zod";
import { removeParameters } from "../../contract/credentials/url-keys.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { type ApiError, apiError } from "../../platform/errors.ts";
import { createMask, hiddenInUrl, type Mask } from "../../platform/secrets/mask.ts";
import { truncate } from "../../platform/text.ts";
import type { CredentialDestination } from "../credentials/scope.ts";
import { challengeParameter } from "./challenges.ts";
import { fetchOAuth, providerBusyError } from "./http.ts";

const StringList = z.array(z.string()).catch([]);
const Flag = z.boolean().catch(false);
const MaybeUrl = z.url().optional().catch(undefined);

// These schemas name only the fields that are used, so that a fault in any other field does no harm.
const ResourceMetadata = z.object({
  resource: z.url(),
  authorization_servers: StringList,
  scopes_supported: StringList,
});
const ServerMetadata = z.object({
  issuer: z.string(),
  authorization_endpoint: z.url(),
  token_endpoint: z.url(),
  registration_endpoint: MaybeUrl,
  revocation_endpoint: MaybeUrl,
  scopes_supported: StringList,
  code_challenge_methods_supported: StringList,
  token_endpoint_auth_methods_supported: StringList,
  client_id_metadata_document_supported: Flag,
  authorization_response_iss_parameter_supported: Flag,
});
/** A provider that serves only programs has no authorization endpoint. */
const TokenMetadata = ServerMetadata.pick({
  issuer: true,
  token_endpoint: true,
  token_endpoint_auth_methods_supported: true,
});
type TokenMetadata = z.infer<typeof TokenMetadata>;
type ResourceMetadata = z.infer<typeof ResourceMetadata>;
type ServerMetadata = z.infer<typeof ServerMetadata>;

type Endpoints = Pick<ServerMetadata, "authorization_endpoint" | "token_endpoint">;

/** The authorization server of an MCP server. One that publishes no metadata has only endpoints. */
export interface AuthorizationServer {
  metadata: Endpoints & Partial<ServerMetadata>;
  resource: ResourceMetadata | null;
}

/**
 * Finds a server's authorization server, or throws an `ApiError` that says why it cannot. It runs for each sign-in,
 * because a server may move to another provider.
 */
export async function discoverAuthorizationServer(
  env: Env,
  { url, auth }: CredentialDestination,
  wwwAuthenticate: string | null,
): Promise<AuthorizationServer> {
  const mask = createMask(hiddenInUrl({ url, auth }));
  const { authorizationEndpoint, tokenEndpoint } = auth.type === "oauth" ? auth : {};
  if (authorizationEndpoint && tokenEndpoint) {
    // Endpoints that the owner configured need no metadata. If there is metadata for the same token endpoint, it still
    // supplies the issuer and the revocation endpoint.
    const resource = await fetchResourceMetadata(env, url, wwwAuthenticate, mask).catch(() => null);
    const issuer = resource?.authorization_servers[0] ?? new URL(authorizationEndpoint).origin;
    const found = await fetchServerMetadata(env, issuer, mask, ServerMetadata).catch(() => null);
    const known = found?.token_endpoint === tokenEndpoint ? found : {};
    return {
      resource,
      metadata: { ...known, authorization_endpoint: authorizationEndpoint, token_endpoint: tokenEndpoint },
    };
  }
  const resource = await fetchResourceMetadata(env, url, wwwAuthenticate, mask);
  const metadata = await resolveServerMetadata(env, url, resource, mask);
  return {
    resource,
    metadata: {
      ...metadata,
      authorization_endpoint: authorizationEndpoint ?? metadata.authorization_endpoint,
      token_endpoint: tokenEndpoint ?? metadata.token_endpoint,
    },
  };
}

/** Finds where a holder's own client gets its tokens, or throws an `ApiError` that says why it cannot. */
export async function discoverTokenEndpoint(
  env: Env,
  { url, auth }: CredentialDestination,
  wwwAuthenticate: string | null,
): Promise<{
  metadata: Pick<TokenMetadata, "token_endpoint"> & Partial<TokenMetadata>;
  resource: ResourceMetadata | null;
}> {
  const mask = createMask(hiddenInUrl({ url, auth }));
  const configured = auth.type === "oauth" ? auth.tokenEndpoint : undefined;
  const unlessConfigured = (error: unknown): null => {
    if (configured) return null;
    throw error;
  };
  const resource = await fetchResourceMetadata(env, url, wwwAuthenticate, mask).catch(unlessConfigured);
  const issuer = resource?.authorization_servers[0] ?? new URL(configured ?? url).origin;
  const found = await fetchServerMetadata(env, issuer, mask, TokenMetadata).catch(unlessConfigured);
  if (configured && found?.token_endpoint !== configured) return { resource, metadata: { token_endpoint: configured } };
  if (found) return { resource, metadata: found };
  throw apiError("token_endpoint_unknown", { issuer: truncate(mask(issuer), 200) });
}

async function resolveServerMetadata(
  env: Env,
  url: string,
  resource: ResourceMetadata | null,
  mask: Mask,
): Promise<AuthorizationServer["metadata"]> {
  const named = resource?.authorization_servers[0];
  const { origin } = new URL(url);
  const metadata = await fetchServerMetadata(env, named ?? origin, mask, ServerMetadata);
  if (metadata?.code_challenge_methods_supported.includes("S256")) return metadata;
  if (metadata) throw metadataError(explain("oauth_pkce_missing", { issuer: truncate(mask(metadata.issuer), 200) }));
  if (named && URL.parse(named)?.origin !== origin)
    throw metadataError(explain("oauth_metadata_missing", { issuer: truncate(mask(named), 200) }));
  // The 2025-03-26 revision lets a server be its own provider, at fixed paths.
  return {
    authorization_endpoint: `${origin}/authorize`,
    token_endpoint: `${origin}/token`,
    registration_endpoint: `${origin}/register`,
  };
}

async function fetchResourceMetadata(
  env: Env,
  url: string,
  wwwAuthenticate: string | null,
  mask: Mask,
): Promise<ResourceMetadata | null> {
  const { origin, pathname } = new URL(url);
  const root = `${origin}/.well-known/oauth-protected-resource`;
  const advertised = challengeParameter(wwwAuthenticate, "resource_metadata");
  const advertisedUrl = advertised && URL.parse(advertised, url)?.href;
  // A server behind a proxy may point at an address that works only from inside.
  const metadata =
    (advertisedUrl && (await fetchFirstDocument(env, [advertisedUrl], ResourceMetadata).catch(() => null))) ||
    (await fetchFirstDocument(env, [root + pathname.replace(/\/$/, ""), root], ResourceMetadata));
  if (!metadata) return null;
  // The metadata must be for this server. Otherwise it could have its users fetch tokens for another server, and hand
  // them over.
  const resource = new URL(metadata.resource);
  if (resource.origin === origin && `${pathname}/`.startsWith(resource.pathname.replace(/\/?$/, "/"))) {
    // A server may name itself with the key that is in its stored URL, which is not for its provider or its users.
    return { ...metadata, resource: removeParameters(metadata.resource, ({ value }) => mask(value) !== value) };
  }
  throw metadataError(explain("oauth_other_resource", { resource: truncate(mask(metadata.resource), 200) }));
}

async function fetchServerMetadata<Metadata extends TokenMetadata>(
  env: Env,
  issuer: string,
  mask: Mask,
  schema: z.ZodType<Metadata>,
): Promise<Metadata | null> {
  if (!/^https?:/i.test(issuer) || !URL.canParse(issuer)) throw metadataError(explain("oauth_issuer_not_url"));
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  const urls = [
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ];
  const metadata = await fetchFirstDocument(env, urls, schema);
  if (!metadata || metadata.issuer.replace(/\/$/, "") === issuer.replace(/\/$/, "")) return metadata;
  throw metadataError(
    explain("oauth_other_issuer", { issuer: truncate(mask(issuer), 200), other: truncate(mask(metadata.issuer), 200) }),
  );
}

/**
 * Fetches the URLs in turn and returns the first document that fits the schema. Any other answer is skipped, since some
 * sites serve their home page at every path.
 */
async function fetchFirstDocument<Shape>(env: Env, urls: string[], schema: z.ZodType<Shape>): Promise<Shape | null> {
  let outage: ApiError | undefined;
  for (const url of new Set(urls)) {
    const { ok, status, fields } = await fetchOAuth(env, url);
    const parsed = schema.safeParse(fields);
    if (ok && parsed.success) return parsed.data;
    if (status === 429 || status > 501) outage = providerBusyError(url, status);
  }
  if (outage) throw outage;
  return null;
}

function metadataError(cause: Explanation): ApiError {
  return apiError("oauth_metadata_invalid", { cause });
}
