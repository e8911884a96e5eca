import type { Credentials } from "../../contract/credentials/auth.ts";
import { inspect } from "../../mcp/inspection/inspect.ts";
import { apiError, invalidField } from "../../platform/errors.ts";
import { hiddenInUrl } from "../../platform/secrets/mask.ts";
import { createEndpoint } from "../../registry/endpoint.ts";
import type { CredentialDestination } from "../credentials/scope.ts";
import { challengeParameter } from "./challenges.ts";
import { parseSigningKey } from "./client-assertion.ts";
import type { OAuthClient } from "./clients.ts";
import { discoverTokenEndpoint } from "./discovery.ts";
import { requestClientTokens, type Tokens } from "./tokens.ts";

type GivenClient = Pick<OAuthClient, "id" | "secret" | "signingKey">;

/** Reads the `credentials` of a server that takes a client. */
export function parseClient(given: Credentials): GivenClient {
  const { clientId, clientSecret, privateKey, algorithm, keyId, ...others } = given;
  const [name] = Object.keys(others);
  if (name) throw invalidField("credentials", "client_field_unknown", { name });
  if (clientId && clientSecret && !(privateKey || algorithm || keyId)) return { id: clientId, secret: clientSecret };
  if (!clientId || !privateKey || clientSecret) throw invalidField("credentials", "client_incomplete");
  return { id: clientId, signingKey: parseSigningKey({ privateKey, algorithm, keyId }) };
}

/**
 * Gets the first tokens of a holder's client, or throws with the cause. The client is stored in them with its token
 * endpoint, so that its secret goes nowhere else if the server later names another provider.
 */
export async function connectClient(env: Env, server: CredentialDestination, given: GivenClient): Promise<Tokens> {
  const wwwAuthenticate = (await inspect(createEndpoint(env, server.url))).challenge?.wwwAuthenticate ?? null;
  const { metadata, resource } = await discoverTokenEndpoint(env, server, wwwAuthenticate);
  const methods = metadata.token_endpoint_auth_methods_supported ?? [];
  const prefersBody = methods.includes("client_secret_post") && !methods.includes("client_secret_basic");
  const client: OAuthClient = {
    ...given,
    method: given.signingKey ? "private_key_jwt" : prefersBody ? "client_secret_post" : "client_secret_basic",
    redirectUri: "",
    issuer: metadata.issuer,
    tokenEndpoint: metadata.token_endpoint,
  };
  const request = (scopes: string[]) =>
    requestClientTokens(env, { client, scopes, resource: resource?.resource }, hiddenInUrl(server));

  const configured = (server.auth.type === "oauth" && server.auth.scopes) || [];
  const offered = challengeParameter(wwwAuthenticate, "scope")?.match(/\S+/g) ?? resource?.scopes_supported ?? [];
  let result = await request(configured.length > 0 ? configured : offered);
  // A client may have fewer scopes than the server offers. Asking for none gives those that it has.
  if (!result.tokens && result.error === "invalid_scope" && configured.length === 0) result = await request([]);
  if (result.tokens) return result.tokens;
  throw apiError(result.final ? "client_credentials_refused" : "client_not_tried", { cause: result.cause });
}
