import { z } from "zod";
import { ApiError } from "../../platform/errors.ts";
import { cut } from "../../platform/text.ts";
import type { Destination } from "../audience.ts";
import { challengeParameter } from "./challenges.ts";
import { ask, busy } from "./http.ts";

const Words = z.array(z.string()).catch([]);
const Flag = z.boolean().catch(false);
const MaybeUrl = z.url().optional().catch(undefined);

// Only the fields that are used, so that a fault in any other does no harm.
const ResourceMetadata = z.object({ resource: z.url(), authorization_servers: Words, scopes_supported: Words });
const ServerMetadata = z.object({
  issuer: z.string(),
  authorization_endpoint: z.url(),
  token_endpoint: z.url(),
  registration_endpoint: MaybeUrl,
  revocation_endpoint: MaybeUrl,
  scopes_supported: Words,
  code_challenge_methods_supported: Words,
  token_endpoint_auth_methods_supported: Words,
  client_id_metadata_document_supported: Flag,
  authorization_response_iss_parameter_supported: Flag,
});
type ResourceMetadata = z.infer<typeof ResourceMetadata>;
type ServerMetadata = z.infer<typeof ServerMetadata>;

type Endpoints = Pick<ServerMetadata, "authorization_endpoint" | "token_endpoint">;

/** The authorization server of an MCP server. One that publishes no metadata has only endpoints. */
export interface Provider {
  metadata: Endpoints & Partial<ServerMetadata>;
  resource: ResourceMetadata | null;
}

/** Asked anew for each sign-in, because a server may move to another provider. Throws an `ApiError` that says why not. */
export async function discover(
  env: Env,
  { url, auth }: Destination,
  wwwAuthenticate: string | null,
): Promise<Provider> {
  const { authorizationEndpoint, tokenEndpoint } = auth.type === "oauth" ? auth : {};
  if (authorizationEndpoint && tokenEndpoint) {
    // The owner's endpoints need no metadata. It still adds the issuer and revocation, if it is about the same provider.
    const resource = await findResource(env, url, wwwAuthenticate).catch(() => null);
    const issuer = resource?.authorization_servers[0] ?? new URL(authorizationEndpoint).origin;
    const found = await findServer(env, issuer).catch(() => null);
    const known = found?.token_endpoint === tokenEndpoint ? found : {};
    return {
      resource,
      metadata: { ...known, authorization_endpoint: authorizationEndpoint, token_endpoint: tokenEndpoint },
    };
  }
  const resource = await findResource(env, url, wwwAuthenticate);
  const metadata = await describeServer(env, url, resource);
  return {
    resource,
    metadata: {
      ...metadata,
      authorization_endpoint: authorizationEndpoint ?? metadata.authorization_endpoint,
      token_endpoint: tokenEndpoint ?? metadata.token_endpoint,
    },
  };
}

async function describeServer(env: Env, url: string, resource: ResourceMetadata | null): Promise<Provider["metadata"]> {
  const named = resource?.authorization_servers[0];
  const { origin } = new URL(url);
  const metadata = await findServer(env, named ?? origin);
  if (metadata?.code_challenge_methods_supported.includes("S256")) return metadata;
  if (metadata) throw unusable(`${cut(metadata.issuer, 200)} does not say that it supports PKCE with S256.`);
  if (named && URL.parse(named)?.origin !== origin) throw unusable(`${cut(named, 200)} publishes no OAuth metadata.`);
  // The 2025-03-26 revision lets a server be its own provider, at fixed paths.
  return {
    authorization_endpoint: `${origin}/authorize`,
    token_endpoint: `${origin}/token`,
    registration_endpoint: `${origin}/register`,
  };
}

async function findResource(env: Env, url: string, wwwAuthenticate: string | null): Promise<ResourceMetadata | null> {
  const { origin, pathname } = new URL(url);
  const root = `${origin}/.well-known/oauth-protected-resource`;
  const pointer = challengeParameter(wwwAuthenticate, "resource_metadata");
  const pointed = pointer && URL.parse(pointer, url)?.href;
  // A server behind a proxy may point at an address that works only from inside.
  const metadata =
    (pointed && (await firstDocument(env, [pointed], ResourceMetadata).catch(() => null))) ||
    (await firstDocument(env, [root + pathname.replace(/\/$/, ""), root], ResourceMetadata));
  if (!metadata) return null;
  // Otherwise a server could have its users fetch tokens for another server, and hand them over.
  const resource = new URL(metadata.resource);
  if (resource.origin === origin && `${pathname}/`.startsWith(resource.pathname.replace(/\/?$/, "/"))) return metadata;
  throw unusable(`The server's OAuth metadata is for another resource, ${cut(metadata.resource, 200)}.`);
}

async function findServer(env: Env, issuer: string): Promise<ServerMetadata | null> {
  if (!/^https?:/i.test(issuer) || !URL.canParse(issuer)) throw unusable("The server's provider is not a URL.");
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  const places = [
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ];
  const metadata = await firstDocument(env, places, ServerMetadata);
  if (!metadata || metadata.issuer.replace(/\/$/, "") === issuer.replace(/\/$/, "")) return metadata;
  throw unusable(`The metadata of ${cut(issuer, 200)} names another issuer, ${cut(metadata.issuer, 200)}.`);
}

/** Passes over a place that answers with anything else, as a site does that serves its home page at every path. */
async function firstDocument<Shape>(env: Env, places: string[], shape: z.ZodType<Shape>): Promise<Shape | null> {
  let outage: ApiError | undefined;
  for (const place of new Set(places)) {
    const { ok, status, fields } = await ask(env, place);
    const parsed = shape.safeParse(fields);
    if (ok && parsed.success) return parsed.data;
    if (status === 429 || status > 501) outage = busy(place, status);
  }
  if (outage) throw outage;
  return null;
}

function unusable(message: string): ApiError {
  return new ApiError("protocol_error", message, {
    hint: "The server's owner can mend its OAuth metadata, or enter a client with both endpoints in its settings.",
  });
}
