import { waitUntil } from "cloudflare:workers";
import type { Problem } from "../contract/errors.ts";
import { detectAuth } from "../mcp/detect-auth.ts";
import type { Challenge, Endpoint } from "../mcp/types.ts";
import { unlessAborted } from "../platform/waits.ts";
import { endpointOf } from "../registry/endpoint.ts";
import { noteHealth } from "../registry/health.ts";
import { cachedAccess, newestAccess } from "./credentials.ts";
import type { Access } from "./grant.ts";
import { noteChallenge } from "./oauth/challenges.ts";
import type { Connection } from "./types.ts";

/** A stale credential, the newest one, and that one refreshed. */
const MAX_SENDS = 3;

/**
 * The server did nothing, for want of a credential. The user can enter a `key` or do a `sign-in`; only the `owner`
 * can declare a header; and when Madang or the provider failed, one can only `wait`.
 */
export interface Denial {
  kind: "denied";
  cure: "key" | "sign-in" | "owner" | "wait";
  problem: Problem;
}

type Challenged = { kind: "challenge"; challenge: Challenge };

/** The credential as it is now, which may not be the one that the connection was made with. */
export async function accessOf(env: Env, connection: Connection): Promise<Access> {
  const { generation, auth } = connection;
  if (generation === null) return auth.type === "none" ? { kind: "missing" } : newestAccess(env, connection);
  return (await cachedAccess(env, connection, generation)) ?? newestAccess(env, connection);
}

export function endpointFor(env: Env, connection: Connection, access?: Access): Endpoint {
  return {
    ...endpointOf(env, connection.url),
    headers: access?.kind === "ready" ? access.headers : undefined,
    protocol: connection.protocol,
    onProtocol: (protocol) => waitUntil(noteHealth(env, connection, { online: true, protocol })),
  };
}

/**
 * Runs `send` with the user's credential, and again after a 401 for as long as the Grant has a better one.
 * Aborting `signal` ends a wait for the Grant, with a rejection; the Grant itself finishes its refresh.
 */
export async function reach<Answer extends { kind: "result" | "input" | "failure" }>(
  env: Env,
  connection: Connection,
  send: (endpoint: Endpoint) => Promise<Answer | Challenged>,
  signal = new AbortController().signal,
): Promise<Answer | Denial> {
  let access = await unlessAborted(accessOf(env, connection), signal);
  if (access.kind === "missing" && connection.auth.type !== "none") return notConnected(connection);
  for (let sends = 1; access.kind !== "failed"; sends++) {
    const endpoint = endpointFor(env, connection, access);
    const answer = await send(endpoint);
    if (answer.kind !== "challenge") return answer;
    const sent = access.kind === "ready" ? access : undefined;
    const mayImprove = answer.challenge.status === 401 && !sent?.refreshed && sends < MAX_SENDS;
    if (mayImprove) access = await unlessAborted(newestAccess(env, connection, sent?.generation), signal);
    if (access.kind === "missing" || (access.kind === "ready" && access.generation === sent?.generation)) {
      return refused(env, connection, endpoint, answer.challenge);
    }
  }
  const message = `Your credential for ${connection.name} could not be made ready. ${access.message}`;
  return deny("wait", { code: "unreachable", message, hint: "Try again in a moment." });
}

function notConnected({ name, auth }: Connection): Denial {
  if (auth.type !== "header") return signIn("auth_required", `${name} needs you to sign in.`);
  const message = `${name} needs your key (${auth.headers.map((header) => header.name).join(", ")}).`;
  return deny("key", { code: "auth_required", message, hint: "Enter it in your toolbox." });
}

async function refused(env: Env, connection: Connection, endpoint: Endpoint, challenge: Challenge): Promise<Denial> {
  const { name, auth } = connection;
  if (auth.type === "header") {
    const message = `${name} refused your key (HTTP ${challenge.status}).`;
    return deny("key", {
      code: "auth_rejected",
      message,
      hint: "Check that it is right and current, and enter it again.",
    });
  }
  const isOpen = auth.type === "none" && !endpoint.headers;
  if (isOpen && (await detectAuth(endpoint, { ...challenge, body: "" })).type !== "oauth") {
    const message = `${name} wants a key, but its listing names no header for one.`;
    return deny("owner", {
      code: "auth_required",
      message,
      hint: "Its owner needs to add the header in its settings.",
    });
  }
  await noteChallenge(env, connection, challenge);
  if (isOpen) return notConnected(connection);
  const need =
    challenge.status === 403 ? "needs a permission that you have not granted" : "no longer accepts your sign-in";
  return signIn("auth_rejected", `${name} ${need}.`);
}

function signIn(code: Problem["code"], message: string): Denial {
  return deny("sign-in", { code, message, hint: "Connect your account to go on." });
}

function deny(cure: Denial["cure"], problem: Problem): Denial {
  return { kind: "denied", cure, problem };
}
