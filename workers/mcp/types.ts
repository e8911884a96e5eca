import type { JsonObject } from "../contract/common.ts";
import type { Problem } from "../contract/errors.ts";
import type { ToolResult } from "../contract/mcp.ts";
import type { Exchange } from "../contract/trace.ts";

/** The transport and version that a server speaks, as plain JSON. It is stored so that a call needs no negotiation. */
export interface Protocol {
  transport: "http" | "sse";
  version: string;
  capabilities: JsonObject;
}

/** Where a server is and how to reach it. */
export interface Endpoint {
  url: string;
  /**
   * Sends one request without following redirects: over the network behind the address guard, to a sample, or to a
   * link.
   */
  fetch: (request: Request) => Promise<Response>;
  /** The secret headers. They are sent only to the origin of `url`, and masked in everything that comes back. */
  headers?: Record<string, string>;
  protocol?: Protocol | null;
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

export type RequestOutcome<Result> =
  | { kind: "result"; result: Result }
  | { kind: "challenge"; challenge: Challenge }
  | { kind: "failure"; problem: Problem };

/** How a `tools/call` ended. `input` and `challenge` mean that the tool has not run, so the call may be sent again. */
export type McpOutcome =
  RequestOutcome<ToolResult> | { kind: "input"; elicitations: Record<string, Elicitation>; state: string | undefined };
