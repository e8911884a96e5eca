import type { JsonObject } from "../contract/common.ts";
import type { Problem } from "../contract/errors.ts";
import type { Key } from "../contract/keys.ts";
import type { Exchange } from "../contract/trace.ts";

/** The transport and version that a server speaks, as plain JSON. It is stored so that a call needs no negotiation. */
export interface Protocol {
  transport: "http" | "sse";
  version: string;
  capabilities: JsonObject;
  /** Set when the server refuses a handshake in which Madang declares all that it can do. */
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
  /** Called with what was detected, when `protocol` was missing or has stopped working. */
  onProtocol?: (protocol: Protocol) => void;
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

/** What continues a call after an `input` outcome: that outcome's state, and an answer for each of its elicitations. */
export interface Continuation {
  state: string | undefined;
  answers: Record<string, ElicitationAnswer>;
}

export interface CallHooks {
  /** Aborting cancels the call at the server. */
  signal: AbortSignal;
  onProgress?: (progress: { progress: number; total?: number; message?: string }) => void;
  /**
   * Asks the user on behalf of a pre-2026 server, whose call stays open. `signal` aborts when no answer is wanted any
   * more.
   */
  elicit?: (elicitation: Elicitation, signal: AbortSignal) => Promise<ElicitationAnswer>;
}

/** A 401, or a 403 for lack of scope. */
export interface Challenge {
  status: number;
  wwwAuthenticate: string | null;
}

/** How a request ended that the server did not refuse for its credential. */
export type RequestOutcome =
  /** The result as the server sent it, with its `_meta` and `resultType`. */
  | { kind: "result"; result: JsonObject }
  /** `rpcError` is the server's JSON-RPC error, if it sent one, with the HTTP status that it came under. */
  | { kind: "failure"; problem: Problem; rpcError?: { code: number; message: string; data: unknown; status: number } };

/** The outcome of a request that did not run, because the server wants another credential. */
export interface Challenged {
  kind: "challenge";
  challenge: Challenge;
}

/**
 * Sends a request to one server. The code of each MCP method is given one, and so knows nothing of credentials, sessions
 * and resending. `Refusal` is how the requester reports a request that did not run.
 */
export type Requester<Refusal> = (
  method: string,
  params: JsonObject,
  hooks?: CallHooks,
) => Promise<RequestOutcome | Refusal>;
