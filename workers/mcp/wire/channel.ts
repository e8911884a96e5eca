import type { JsonObject } from "../../contract/common.ts";
import type { Tool } from "../../contract/mcp.ts";
import type { CallHooks, Endpoint, Protocol } from "../types.ts";
import type { Deadline } from "./deadline.ts";

/** A JSON-RPC request to send, with its limits and callbacks. */
export interface RpcRequest extends Pick<CallHooks, "onProgress" | "elicit"> {
  method: string;
  params?: JsonObject;
  /** The tool of a `tools/call`. Its schema says which arguments a 2026 server wants in headers. */
  tool?: Tool;
  /** The params that continue a call after `input_required`. They are sent to a 2026 server only. */
  continued?: JsonObject;
  maxBytes?: number;
  deadline: Deadline;
}

export interface ChannelState {
  /** The endpoint for messages that belong to no request. */
  endpoint: Endpoint;
  protocol: Protocol;
  sessionId?: string;
  /** The state of the standalone stream: the GET on which the server may send messages outside any response. */
  stream: "closed" | "open" | "unsupported";
  /** Aborting ends the stream. */
  closing: AbortController;
}

/** The SDK's client for one server. With a pre-2026 server, a channel is one session. */
export interface McpChannel extends ChannelState {
  /**
   * Runs the handshake, offering `protocol.version`. `onResult` is called before `notifications/initialized` is sent.
   */
  initialize(
    rpc: Pick<RpcRequest, "deadline" | "maxBytes">,
    onResult: (serverResult: JsonObject) => void,
  ): Promise<void>;
  /** Makes the channel ready for a 2026 server or a stored session, without sending anything. */
  resume(): Promise<void>;
  /** Sends one request, once, and returns its result. Throws a `ResponseError`, an `ApiError` or an abort's reason. */
  request(endpoint: Endpoint, rpc: RpcRequest): Promise<JsonObject>;
  /** Whether a request is under way. */
  isBusy(): boolean;
  /**
   * Opens the standalone stream. Many 2025 servers send a tool's elicitations and progress there and not with the call,
   * and drop them when it is not open. The stream is optional, so nothing waits for it and its failure fails no
   * request.
   */
  listen(endpoint: Endpoint, onUnsupported: () => void): void;
  /** Closes the channel and asks the server to end the session. That request has a short timeout, and may fail. */
  end(): Promise<void>;
}

export async function openChannel(endpoint: Endpoint, protocol: Protocol, sessionId?: string): Promise<McpChannel> {
  // The SDK builds its schemas as it loads, which the Worker's start-up must not pay for.
  const { createChannel } = await import("./client.ts");
  return createChannel(endpoint, protocol, sessionId);
}
