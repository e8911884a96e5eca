import { waitUntil } from "cloudflare:workers";
import {
  isComplete,
  type Key,
  keyFieldsOf,
  missingFields,
  namesIn,
  needsCredential,
  takesClient,
  takesKey,
} from "../contract/credentials/keys.ts";
import type { Problem } from "../contract/errors.ts";
import { explain } from "../contract/reasons/explain.ts";
import type { Verdict } from "../contract/toolboxes/toolbox.ts";
import { teamOfHandle } from "../contract/toolboxes/toolbox-handles.ts";
import { detectAuth } from "../mcp/inspection/detect-auth.ts";
import type { Challenge, Endpoint } from "../mcp/types.ts";
import { valueWithin } from "../platform/waits.ts";
import { createEndpoint } from "../registry/endpoint.ts";
import { recordHealth } from "../registry/health/health.ts";
import type { CredentialLookup } from "./credentials/credential-object.ts";
import { cachedCredential, type LookupOptions, newestCredential } from "./credentials/credentials.ts";
import { saveVerdict, verdictOf } from "./credentials/verdicts.ts";
import { saveChallenge } from "./oauth/challenges.ts";
import type { Connection } from "./types.ts";

/** How long a request waits for KV and D1 before it asks the credential's own object, which needs neither. */
const CACHE_WAIT_MS = 2000;

/** The outcome of a request that Madang did not send, or that the server refused for its credential. */
export interface Denial {
  kind: "denied";
  /**
   * What would help. The user can change a `rule`, enter a `key` or do a `sign-in`. With `owner`, the server's owner must
   * declare a header, or the team's owner must share a credential. When Madang or the provider failed, they can only `wait`.
   */
  remedy: "rule" | "key" | "sign-in" | "owner" | "wait";
  /** Set when Madang sent nothing to the server. */
  unsent?: true;
  problem: Problem;
}

export interface EndpointWithCredential {
  kind: "ready";
  endpoint: Endpoint;
  /** Says what the user can do about a challenge that no renewal of the credential could meet. */
  explain(challenge: Challenge): Promise<Denial>;
  /** The verdict on the credential that was last sent, or null if none was. */
  verdict(): Verdict | null;
  /** Stores a new verdict on that credential. It never rejects. */
  judge(status: Verdict["status"], problem?: Problem): Promise<void>;
}

/** Returns the way to a connection's server with its holder's credential, or says why there is none. It never rejects. */
export async function endpointWithCredential(
  env: Env,
  connection: Connection,
  options?: LookupOptions,
): Promise<EndpointWithCredential | Denial> {
  const first = await lookUpCredential(env, connection, options);
  if (first.kind === "failed") return denyAfterFailure(env, connection, first);
  const names = first.kind === "ready" ? namesIn(first) : [];
  if (!isComplete(connection.auth, names)) return addressToCaller(connection, denyNotConnected(connection, names));
  return withCredential(env, connection, first);
}

/**
 * Returns the way to a connection's server with whatever the lookup found. After a 401, the endpoint takes a newer
 * credential if there is one.
 */
export function withCredential(env: Env, connection: Connection, first: CredentialLookup): EndpointWithCredential {
  let latest = first;
  let sent = first.kind === "ready" ? first : undefined;
  const sentKey = (): Key => ({ headers: sent?.headers, parameters: sent?.parameters });

  async function renewCredential(): Promise<Key | null> {
    const rejected = latest.kind === "ready" ? latest : undefined;
    // Tokens that were issued a moment ago would not be improved by another refresh.
    if (rejected?.refreshed) return null;
    latest = await newestCredential(env, connection, rejected?.generation);
    if (latest.kind !== "ready" || latest.generation === rejected?.generation) return null;
    sent = latest;
    return sentKey();
  }

  async function judge(status: Verdict["status"], problem?: Problem): Promise<void> {
    if (sent) await saveVerdict(env, connection, { generation: sent.generation, status, problem: problem ?? null });
  }

  const endpoint = { ...anonymousEndpoint(env, connection), ...sentKey(), renewCredential };
  return {
    kind: "ready",
    endpoint,
    verdict: () => (sent ? verdictOf(connection, sent.generation) : null),
    judge,
    async explain(challenge) {
      if (latest.kind === "failed") return denyAfterFailure(env, connection, latest);
      const denial = await denyAfterChallenge(env, connection, { ...endpoint, ...sentKey() }, challenge);
      // A 403 asks for a wider scope, and so has accepted the credential.
      if (challenge.status === 401) await judge("refused", denial.problem);
      return addressToCaller(connection, denial);
    },
  };
}

export function anonymousEndpoint(env: Env, connection: Connection): Endpoint {
  return {
    ...createEndpoint(env, connection.url),
    protocol: connection.protocol,
    pinnedProtocol: connection.pinnedProtocol,
    capabilities: connection.capabilities ?? undefined,
    onProtocol: (protocol) => waitUntil(recordHealth(env, connection, { online: true, protocol })),
  };
}

/** Looks up the holder's current credential, which may be newer than the connection's `generation`. */
export async function lookUpCredential(
  env: Env,
  connection: Connection,
  options?: LookupOptions,
): Promise<CredentialLookup> {
  const { generation, auth } = connection;
  if (generation === null) return needsCredential(auth) ? newestCredential(env, connection) : { kind: "missing" };
  const cached = await valueWithin(CACHE_WAIT_MS, cachedCredential(env, connection, generation, options));
  return cached ?? newestCredential(env, connection);
}

async function denyAfterFailure(
  env: Env,
  connection: Connection,
  { cause, refusedGeneration }: Extract<CredentialLookup, { kind: "failed" }>,
): Promise<Denial> {
  if (!refusedGeneration) return deny("wait", explain("credential_not_ready", { server: connection.name, cause }));
  const problem = explain("client_credentials_refused", { cause });
  await saveVerdict(env, connection, { generation: refusedGeneration, status: "refused", problem });
  return addressToCaller(connection, deny("key", problem));
}

/** `names` are those of the headers and parameters that the holder has values for. */
function denyNotConnected({ name, auth, generation, verdict }: Connection, names: string[] = []): Denial {
  const missing = missingFields(auth, names);
  if (takesClient(auth) && missing.length === 0) return deny("key", explain("client_required", { server: name }));
  if (!takesKey(auth) && missing.length === 0) {
    // A 401 ends tokens that cannot be refreshed, though the key beside them may have caused it.
    const refusal = verdict?.generation === generation && verdict.status === "refused" ? verdict.problem : null;
    return deny("sign-in", refusal ?? explain("sign_in_required", { server: name }));
  }
  const { headers, parameters } = keyFieldsOf(auth);
  const wanted = missing.length > 0 ? missing : [...headers, ...parameters].map((field) => field.name);
  return deny("key", explain("key_required", { server: name, names: wanted.join(", ") }));
}

async function denyAfterChallenge(
  env: Env,
  connection: Connection,
  endpoint: Endpoint,
  challenge: Challenge,
): Promise<Denial> {
  const { name, auth } = connection;
  if (takesKey(auth)) {
    if (namesIn(endpoint).length === 0) return denyNotConnected(connection);
    return deny("key", explain("key_refused", { server: name, status: challenge.status }));
  }
  if (takesClient(auth))
    return deny("key", explain("client_token_refused", { server: name, status: challenge.status }));
  const isAnonymous = auth.type === "none" && !endpoint.headers;
  if (isAnonymous && (await detectAuth(endpoint, { ...challenge, body: "" })).type !== "oauth") {
    return deny("owner", explain("key_header_undeclared", { server: name }));
  }
  await saveChallenge(env, connection, challenge);
  if (isAnonymous) return denyNotConnected(connection);
  if (challenge.status === 401 && namesIn({ parameters: endpoint.parameters }).length > 0) {
    // A 401 does not say which of the two is wrong. Tokens that are still held have been renewed, which leaves the key.
    const remedy = namesIn(endpoint).includes("authorization") ? "key" : "sign-in";
    return deny(remedy, explain("key_or_sign_in_refused", { server: name }));
  }
  return deny("sign-in", explain(challenge.status === 403 ? "scope_not_granted" : "sign_in_expired", { server: name }));
}

/** Words a denial for a team's toolbox, where the caller may not be the one who can connect the credential. */
function addressToCaller(connection: Connection, denial: Denial): Denial {
  const { name: server, credential, mayChange, byTeamToken, toolboxHandle } = connection;
  const team = teamOfHandle(toolboxHandle);
  if (!team || (denial.remedy !== "key" && denial.remedy !== "sign-in")) return denial;
  if (credential === "own")
    return byTeamToken ? deny("owner", explain("team_token_has_no_credential", { server, team })) : denial;
  return mayChange
    ? deny(denial.remedy, explain("shared_credential_needed", { server, team }))
    : deny("owner", explain("shared_credential_needs_owner", { server, team }));
}

function deny(remedy: Denial["remedy"], problem: Problem): Denial {
  return { kind: "denied", remedy, problem };
}
