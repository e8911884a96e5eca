import { waitUntil } from "cloudflare:workers";
import type { Problem } from "../contract/errors.ts";
import { detectAuth } from "../mcp/detect-auth.ts";
import type { Challenge, Endpoint } from "../mcp/types.ts";
import { unlessAborted } from "../platform/waits.ts";
import { createEndpoint } from "../registry/endpoint.ts";
import { recordHealth } from "../registry/health.ts";
import type { CredentialLookup } from "./credential-object.ts";
import { cachedCredential, newestCredential } from "./credentials.ts";
import { saveChallenge } from "./oauth/challenges.ts";
import type { Connection } from "./types.ts";

/** A request is tried with at most three credentials: the cached one, the newest, and a refreshed one. */
const MAX_SENDS = 3;

/**
 * The outcome of a request that did not run for lack of a usable credential. `remedy` says what would help: the user
 * enters a `key` or does a `sign-in`, the `owner` declares a header, or, when Madang or the provider failed, the user
 * can only `wait`.
 */
export interface Denial {
  kind: "denied";
  remedy: "key" | "sign-in" | "owner" | "wait";
  problem: Problem;
}

type Challenged = { kind: "challenge"; challenge: Challenge };

/** Looks up the user's current credential, which may be newer than the connection's `generation`. */
export async function lookUpCredential(env: Env, connection: Connection): Promise<CredentialLookup> {
  const { generation, auth } = connection;
  if (generation === null) return auth.type === "none" ? { kind: "missing" } : newestCredential(env, connection);
  return (await cachedCredential(env, connection, generation)) ?? newestCredential(env, connection);
}

export function endpointFor(env: Env, connection: Connection, credential?: CredentialLookup): Endpoint {
  return {
    ...createEndpoint(env, connection.url),
    headers: credential?.kind === "ready" ? credential.headers : undefined,
    protocol: connection.protocol,
    onProtocol: (protocol) => waitUntil(recordHealth(env, connection, { online: true, protocol })),
  };
}

/**
 * Runs `send` with the user's credential, and again after a 401 for as long as the `CredentialObject` has a newer one.
 * Aborting `signal` rejects a wait for that object, which still finishes its refresh.
 */
export async function withCredential<Answer extends { kind: "result" | "input" | "failure" }>(
  env: Env,
  connection: Connection,
  send: (endpoint: Endpoint) => Promise<Answer | Challenged>,
  signal = new AbortController().signal,
): Promise<Answer | Denial> {
  let credential = await unlessAborted(lookUpCredential(env, connection), signal);
  if (credential.kind === "missing" && connection.auth.type !== "none") return denyNotConnected(connection);
  for (let sends = 1; credential.kind !== "failed"; sends++) {
    const endpoint = endpointFor(env, connection, credential);
    const answer = await send(endpoint);
    if (answer.kind !== "challenge") return answer;
    const sent = credential.kind === "ready" ? credential : undefined;
    const mayRetry = answer.challenge.status === 401 && !sent?.refreshed && sends < MAX_SENDS;
    if (mayRetry) credential = await unlessAborted(newestCredential(env, connection, sent?.generation), signal);
    if (credential.kind === "missing" || (credential.kind === "ready" && credential.generation === sent?.generation)) {
      return denyAfterChallenge(env, connection, endpoint, answer.challenge);
    }
  }
  const message = `Your credential for ${connection.name} could not be made ready. ${credential.message}`;
  return deny("wait", { code: "unreachable", message, hint: "Try again in a moment." });
}

function denyNotConnected({ name, auth }: Connection): Denial {
  if (auth.type !== "header") return denyUntilSignIn("auth_required", `${name} needs you to sign in.`);
  const message = `${name} needs your key (${auth.headers.map((header) => header.name).join(", ")}).`;
  return deny("key", { code: "auth_required", message, hint: "Enter it in your toolbox." });
}

async function denyAfterChallenge(
  env: Env,
  connection: Connection,
  endpoint: Endpoint,
  challenge: Challenge,
): Promise<Denial> {
  const { name, auth } = connection;
  if (auth.type === "header") {
    const message = `${name} refused your key (HTTP ${challenge.status}).`;
    return deny("key", {
      code: "auth_rejected",
      message,
      hint: "Check that it is right and current, and enter it again.",
    });
  }
  const isAnonymous = auth.type === "none" && !endpoint.headers;
  if (isAnonymous && (await detectAuth(endpoint, { ...challenge, body: "" })).type !== "oauth") {
    const message = `${name} wants a key, but its listing names no header for one.`;
    return deny("owner", {
      code: "auth_required",
      message,
      hint: "Its owner needs to add the header in its settings.",
    });
  }
  await saveChallenge(env, connection, challenge);
  if (isAnonymous) return denyNotConnected(connection);
  const need =
    challenge.status === 403 ? "needs a permission that you have not granted" : "no longer accepts your sign-in";
  return denyUntilSignIn("auth_rejected", `${name} ${need}.`);
}

function denyUntilSignIn(code: Problem["code"], message: string): Denial {
  return deny("sign-in", { code, message, hint: "Connect your account to go on." });
}

function deny(remedy: Denial["remedy"], problem: Problem): Denial {
  return { kind: "denied", remedy, problem };
}
