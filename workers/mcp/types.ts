import type { Exchange } from "../contract/chat/trace.ts";
import type { JsonObject } from "../contract/common.ts";
import type { Key } from "../contract/credentials/keys.ts";
import type { Problem } from "../contract/errors.ts";
import type { JsonNumber } from "../contract/json.ts";

/** The transport and version that a server speaks, as plain JSON. It is stored so that a call needs no negotiation. */
export interface Protocol {
  transport: "http" | "sse";
  version: string;
  capabilities: JsonObject;
  /**
   * Set when the server refuses a handshake in which Madang declares all that it can do. `plain` declares only what the
   * version 2025-06-18 knew, and `bare` declares nothing.
   */
  declaration?: "plain" | "bare";
}

/**
 * Where a server is and how to reach it. Its `headers` and `parameters` are secret: they are sent only to the origin of
 * `url`, and masked in everything that comes back.
 */
export interface Endpoint extends Key {
  url: string;
  /**
   * Sends one request without following redirects: over the network behind the address guard, to a sample, or to a
   * link.
   */
  fetch: (request: Request) => Promise<Response>;
  /** Called after a 401. It gives the secrets of a newer credential than the last, or null if there is none. */
  renewCredential?: () => Promise<Key | null>;
  protocol?: Protocol | null;
  /** The only version to speak. Nothing is then detected, and a `protocol` of another version is ignored. */
  pinnedProtocol?: string | null;
  /** The client capabilities to declare, in place of `DEFAULT_CAPABILITIES`. Each declaration has its own session. */
  capabilities?: JsonObject;
  /** The least severe level of log message to ask for. Without it, the server is not asked for any. */
  logLevel?: string;
  /** Called with what was detected, when `protocol` was missing or has stopped working. */
  onProtocol?: (protocol: Protocol) => void;
  /** Called when the server announces a changed list, in a response or on the standalone stream between requests. */
  onListChange?: () => void;
  onExchange?: (exchange: Exchange) => void;
}

/** Keeps the sessions of pre-2026 servers between calls. Values are opaque. One store serves one user. */
export interface SessionStore {
  get(key: string): string | undefined;
  set(key: string, value: string | undefined): void;
}

export type Elicitation =
  { mode: "form"; message: string; schema: JsonObject } | { mode: "url"; message: string; url: string };

export interface ElicitationAnswer {
  action: "accept" | "decline" | "cancel";
  content?: JsonObject;
}

/** What continues a call after an `input` or `task` outcome: that outcome's state, and an answer to each question. */
export interface Continuation {
  state: string | undefined;
  answers: Record<string, ElicitationAnswer>;
  /** The model's message for each sampling request, or null for one that the user declined. */
  samples?: Record<string, JsonObject | null>;
}

/** The answer to a request that a server has made of its client. It is sent as it is. */
export type ClientAnswer = { result: JsonObject } | { error: { code: number; message: string; data?: unknown } };

/** The answer to a request that a pre-2026 server made earlier in the session, on a connection that has since broken. */
export interface LateAnswer {
  id: string | JsonNumber;
  answer: ClientAnswer;
}

export interface CallHooks {
  /** Aborting cancels the call at the server. */
  signal: AbortSignal;
  onProgress?: (progress: { progress: number; total?: number; message?: string }) => void;
  /**
   * Gets each notification that the server sends during the request, as it was sent but for masked secrets. One that
   * comes on the standalone stream and names no request goes to the latest. `notifications/cancelled` is not passed on:
   * it aborts the `signal` of `onRequest`.
   */
  onNotification?: (method: string, params: JsonObject) => void;
  /**
   * Answers a request other than `ping` that a pre-2026 server makes while this one stays open. The idle timeout does
   * not run meanwhile. `signal` aborts when no answer is wanted any more. Null leaves the request to another call of the
   * session, or else to the answer of a client with nobody to ask: a cancelled elicitation, no roots, or an error.
   */
  onRequest?: (
    method: string,
    params: JsonObject,
    signal: AbortSignal,
    id: LateAnswer["id"],
  ) => Promise<ClientAnswer | null>;
  /** These are posted to the server before the request. */
  lateAnswers?: LateAnswer[];
}

/** A 401, or a 403 for lack of scope. */
export interface Challenge {
  status: number;
  wwwAuthenticate: string | null;
}

export interface RequestFailure {
  kind: "failure";
  problem: Problem;
  /** The server's JSON-RPC error, if it sent one, with the HTTP status that it came under. */
  rpcError?: { code: number; message: string; data: unknown; status: number };
}

/**
 * How a request ended, unless the server refused its credential. A result is as the server sent it, with its `_meta` and
 * `resultType`.
 */
export type RequestOutcome = { kind: "result"; result: JsonObject } | RequestFailure;

/** The outcome of a request that did not run, because the server wants another credential. */
export interface Challenged {
  kind: "challenge";
  challenge: Challenge;
}

/** A request that did not run, for its credential or because Madang's own rules denied it. */
export type AnyRefusal = { kind: "challenge" | "denied" };

/**
 * Sends a request to one server. The code of each MCP method is given one, and so knows nothing of credentials, sessions
 * and resending. `Refusal` is how the requester reports a request that did not run.
 */
export type Requester<Refusal> = (
  method: string,
  params: JsonObject,
  hooks?: CallHooks,
) => Promise<RequestOutcome | Refusal>;
