import { waitUntil } from "cloudflare:workers";
import type { Problem } from "../contract/errors.ts";
import { type Explanation, explain } from "../contract/reasons/explain.ts";
import { detectAuth } from "../mcp/inspection/detect-auth.ts";
import type { Challenge, Endpoint } from "../mcp/types.ts";
import { createEndpoint } from "../registry/endpoint.ts";
import { recordHealth } from "../registry/health/health.ts";
import type { CredentialLookup } from "./credentials/credential-object.ts";
import { type CredentialTarget, cachedCredential, newestCredential } from "./credentials/credentials.ts";
import { saveChallenge } from "./oauth/challenges.ts";
import type { Connection } from "./types.ts";

/** The outcome of a request that Madang did not send, or that the server refused for its credential. */
export interface Denial {
  kind: "denied";
  /**
   * What would help: the user changes a `rule`, enters a `key` or does a `sign-in`, or the `owner` declares a header.
   * When Madang or the provider failed, the user can only `wait`.
   */
  remedy: "rule" | "key" | "sign-in" | "owner" | "wait";
  /** Set when Madang sent nothing to the server. */
  unsent?: true;
  problem: Problem;
}

interface EndpointWithCredential {
  kind: "ready";
  endpoint: Endpoint;
  /** Says what the user can do about a challenge that no renewal of the credential could meet. */
  explain(challenge: Challenge): Promise<Denial>;
}

/** Returns the way to a connection's server with its holder's credential, or says why there is none. It never rejects. */
export async function endpointWithCredential(
  env: Env,
  connection: Connection,
): Promise<EndpointWithCredential | Denial> {
  const first = await lookUpCredential(env, connection);
  if (first.kind === "failed") return denyUntilReady(connection, first.cause);
  if (first.kind === "missing" && connection.auth.type !== "none") return denyNotConnected(connection);
  const { headers, renewHeaders, latest } = renewableCredential(env, connection, first);
  const endpoint = { ...anonymousEndpoint(env, connection), headers, renewHeaders };
  return {
    kind: "ready",
    endpoint,
    async explain(challenge) {
      const last = latest();
      if (last.kind === "failed") return denyUntilReady(connection, last.cause);
      const sent = last.kind === "ready" ? last.headers : headers;
      return denyAfterChallenge(env, connection, { ...endpoint, headers: sent }, challenge);
    },
  };
}

export function anonymousEndpoint(env: Env, connection: Connection): Endpoint {
  return {
    ...createEndpoint(env, connection.url),
    protocol: connection.protocol,
    onProtocol: (protocol) => waitUntil(recordHealth(env, connection, { online: true, protocol })),
  };
}

/** Looks up the holder's current credential, which may be newer than the connection's `generation`. */
export async function lookUpCredential(env: Env, connection: Connection): Promise<CredentialLookup> {
  const { generation, auth } = connection;
  if (generation === null) return auth.type === "none" ? { kind: "missing" } : newestCredential(env, connection);
  return (await cachedCredential(env, connection, generation)) ?? newestCredential(env, connection);
}

/**
 * Gives a credential's headers, and the function that replaces them after a 401 with those of a newer credential.
 * `latest` says how the last lookup ended.
 */
export function renewableCredential(
  env: Env,
  target: CredentialTarget,
  first: CredentialLookup,
): Pick<Endpoint, "headers" | "renewHeaders"> & { latest(): CredentialLookup } {
  let latest = first;
  return {
    headers: first.kind === "ready" ? first.headers : undefined,
    latest: () => latest,
    async renewHeaders() {
      const rejected = latest.kind === "ready" ? latest : undefined;
      // Tokens that were issued a moment ago would not be improved by another refresh.
      if (rejected?.refreshed) return null;
      latest = await newestCredential(env, target, rejected?.generation);
      return latest.kind === "ready" && latest.generation !== rejected?.generation ? latest.headers : null;
    },
  };
}

function denyUntilReady({ name }: Connection, cause: Explanation): Denial {
  return deny("wait", explain("credential_not_ready", { server: name, cause }));
}

function denyNotConnected({ name, auth }: Connection): Denial {
  if (auth.type !== "header") return deny("sign-in", explain("sign_in_required", { server: name }));
  const headers = auth.headers.map((header) => header.name).join(", ");
  return deny("key", explain("key_required", { server: name, headers }));
}

async function denyAfterChallenge(
  env: Env,
  connection: Connection,
  endpoint: Endpoint,
  challenge: Challenge,
): Promise<Denial> {
  const { name, auth } = connection;
  if (auth.type === "header") return deny("key", explain("key_refused", { server: name, status: challenge.status }));
  const isAnonymous = auth.type === "none" && !endpoint.headers;
  if (isAnonymous && (await detectAuth(endpoint, { ...challenge, body: "" })).type !== "oauth") {
    return deny("owner", explain("key_header_undeclared", { server: name }));
  }
  await saveChallenge(env, connection, challenge);
  if (isAnonymous) return denyNotConnected(connection);
  return deny("sign-in", explain(challenge.status === 403 ? "scope_not_granted" : "sign_in_expired", { server: name }));
}

function deny(remedy: Denial["remedy"], problem: Problem): Denial {
  return { kind: "denied", remedy, problem };
}
