import type { JsonObject } from "../../contract/common.ts";
import type { Tool } from "../../contract/mcp.ts";
import type { CallHooks, Endpoint, Protocol } from "../types.ts";
import type { Deadline } from "./deadline.ts";

export interface Rpc extends Pick<CallHooks, "onProgress" | "elicit"> {
  method: string;
  params?: JsonObject;
  /** For `tools/call`: its schema says which arguments a 2026 server wants in headers. */
  tool?: Tool;
  /** Params that are added for a 2026 server only. */
  continued?: JsonObject;
  maxBytes?: number;
  deadline: Deadline;
}

export interface ChannelState {
  /** For what is sent outside any request. */
  endpoint: Endpoint;
  protocol: Protocol;
  sessionId?: string;
  /** The server's own stream, on which it may speak outside any response. */
  stream: "closed" | "open" | "unsupported";
  /** Aborting ends the stream. */
  closing: AbortController;
}

/** The SDK's client of one server. For an older server it is a session. */
export interface Channel extends ChannelState {
  /** Shakes hands, offering `protocol.version`. `onAnswer` is called before the handshake is confirmed. */
  initialize(rpc: Pick<Rpc, "deadline" | "maxBytes">, onAnswer: (introduction: JsonObject) => void): Promise<void>;
  /** Takes up a 2026 server or a stored session, and sends nothing. */
  resume(): Promise<void>;
  /** Sends one request, once, and gives its result. Throws a `Refusal`, an `ApiError` or an abort's reason. */
  request(endpoint: Endpoint, rpc: Rpc): Promise<JsonObject>;
  /** Whether a request is under way. */
  isBusy(): boolean;
  /**
   * Many 2025 servers send a tool's questions and progress on their own stream and not with the call, and drop them
   * when it is not open. The stream is optional, so nothing waits for it and no failure of it matters.
   */
  listen(endpoint: Endpoint, onUnsupported: () => void): void;
  /** Closes it, and ends the session at the server: a courtesy, so it is brief and may fail. */
  end(): Promise<void>;
}

export async function openChannel(endpoint: Endpoint, protocol: Protocol, sessionId?: string): Promise<Channel> {
  // The SDK builds its schemas as it loads, which the Worker's start-up must not pay for.
  const { createChannel } = await import("./client.ts");
  return createChannel(endpoint, protocol, sessionId);
}
