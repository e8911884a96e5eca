import type { JSONRPCMessage, RequestOptions } from "@modelcontextprotocol/client";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonNumber, isJsonObject, type JsonNumber } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { isSameJson, toText } from "../../contract/numbers.ts";
import { LIST_CHANGES } from "../../contract/protocol/capabilities.ts";
import type { Tool } from "../../contract/protocol/mcp.ts";
import { unlessAborted } from "../../platform/waits.ts";
import type { CallHooks, Endpoint } from "../types.ts";
import type { Deadline } from "./deadline.ts";
import { parseProgress, type RpcMessage, type StreamPosition } from "./messages.ts";

/** The most requests from a server that one channel answers within a call's time limit. Each costs a subrequest. */
const MAX_SERVER_REQUESTS = 200;
/** The longest id and method, together, of a server's request. Both are kept for as long as the channel. */
const MAX_ID_AND_METHOD_CHARACTERS = 1000;
/** The longest that a timer can run. The SDK's timeout cannot be turned off, and only the deadline is to count. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** A JSON-RPC request to send, with its limits and callbacks. */
export interface RpcRequest extends Pick<CallHooks, "onProgress" | "onNotification" | "onRequest" | "lateAnswers"> {
  method: string;
  params?: JsonObject;
  /** The tool of a `tools/call`. Its schema says which arguments a 2026 server wants in headers. */
  tool?: Tool;
  maxBytes?: number;
  deadline: Deadline;
}

/** A request to the server that has not returned to its caller yet. */
export interface PendingRequest extends RpcRequest {
  /** The id that the server sees. It is also the progress token. */
  id: number;
  /** The id that the SDK gave the request. */
  sdkId?: string | number;
  endpoint: Endpoint;
  /** Aborts when the request times out, is stopped, or is given up with `failure`. The SDK then cancels it. */
  signal: AbortSignal;
  failure: AbortController;
  /** Aborts when the response has come, or is no longer waited for. */
  ended: AbortController;
  /** Whether the server has shown that it is working on the request. */
  isRunning?: boolean;
  /** The JSON-RPC error that was its response. */
  error?: RpcMessage["error"];
  position: StreamPosition;
  /** The sending of the request, and of its cancellation. */
  exchanges: Promise<void>[];
  /** The messages about the request that came on the standalone stream, kept for its trace. */
  streamMessages: string[];
}

/** A request that a server has made of Madang. `carrierId` is that of the request on whose response it came. */
interface ServerRequest {
  id: string | JsonNumber;
  method: string;
  receivedAt: number;
  carrierId?: number;
  isCancelled?: boolean;
}

/**
 * Keeps a channel's open requests, Madang's and the server's, and gives each message from the server to the request that
 * it is about. It knows nothing of HTTP.
 */
export class Dispatcher {
  readonly #channel: { endpoint: Endpoint };
  readonly #toSdk: (message: JSONRPCMessage) => void;
  readonly #pending = new Map<number, PendingRequest>();
  /** The server's requests, each under the id that the SDK knows it by, since a server may use its own id twice. */
  readonly #serverRequests = new Map<number, ServerRequest>();
  #serverRequestCount = 0;
  /** A stored session outlives its transport and must not see an id twice. Some servers keep ids in 32 bits. */
  #nextId = 1 + Math.floor(Math.random() * 2 ** 30);

  constructor(channel: { endpoint: Endpoint }, toSdk: (message: JSONRPCMessage) => void) {
    this.#channel = channel;
    this.#toSdk = toSdk;
  }

  get isBusy(): boolean {
    return this.#pending.size > 0;
  }

  /**
   * Runs one request of the SDK's under its deadline, and throws the cause of a failure and not the SDK's wrapper. The
   * SDK hands `relatedRequestId` on to the transport's `send`, with the request and with its cancellation.
   */
  async run<T>(endpoint: Endpoint, rpc: RpcRequest, request: (options: RequestOptions) => Promise<T>): Promise<T> {
    const [id, failure, ended] = [this.#nextId++, new AbortController(), new AbortController()];
    const signal = AbortSignal.any([rpc.deadline.signal, failure.signal]);
    signal.throwIfAborted();
    const fresh = { position: { characters: 0 }, exchanges: [], streamMessages: [] };
    const pending: PendingRequest = { ...rpc, ...fresh, id, endpoint, signal, failure, ended };
    this.#pending.set(id, pending);
    try {
      return await unlessAborted(request({ signal, relatedRequestId: id, timeout: NO_TIMEOUT_MS }), signal);
    } finally {
      ended.abort();
      // The trace must be complete on return, and a cancellation that outlived its request could be dropped.
      await Promise.allSettled(pending.exchanges);
      this.#pending.delete(id);
    }
  }

  /** Gives up every request that still waits for its response. */
  failAll(cause: unknown): void {
    for (const { ended, failure } of this.#pending.values()) if (!ended.signal.aborted) failure.abort(cause);
  }

  /**
   * Acts on a message from the server, and returns the request that it is about. `carrier` is the request on whose
   * response it came. Results and params go to the SDK inside `sent`, where its schemas neither refuse nor rebuild them.
   */
  receive(
    { id, method, params = {}, result, error }: RpcMessage,
    carrier?: PendingRequest,
  ): PendingRequest | undefined {
    if (!method) {
      const pending = this.findPending(id);
      if (pending?.sdkId === undefined) return undefined;
      if (error) pending.error = error;
      else this.#toSdk({ jsonrpc: "2.0", id: pending.sdkId, result: { resultType: "complete", sent: result } });
      pending.ended.abort();
      return pending;
    }
    if (id === undefined) return this.#receiveNotification(method, params, carrier);
    return this.#receiveRequest({ id, method, receivedAt: Date.now(), carrierId: carrier?.id }, params);
  }

  /** Passes a request of the server's to the SDK, unless it is over a limit. It is then never answered. */
  #receiveRequest(request: ServerRequest, params: JsonObject): PendingRequest | undefined {
    const { id, method } = request;
    const isTooLong = `${toText(id)}${method}`.length > MAX_ID_AND_METHOD_CHARACTERS;
    // A channel under a standing stream lasts for days, during which a server may ping it again and again.
    for (const [old, { receivedAt }] of this.#serverRequests) {
      if (Date.now() - receivedAt < LIMITS.callMs) break;
      this.#serverRequests.delete(old);
    }
    if (isTooLong || this.#serverRequests.size === MAX_SERVER_REQUESTS) return undefined;
    const sdkId = this.#serverRequestCount++;
    this.#serverRequests.set(sdkId, request);
    this.#toSdk({ jsonrpc: "2.0", id: sdkId, method, params: { sent: params, id } });
    return this.requestsBehind(sdkId).at(-1);
  }

  /** Passes a notification to the request that it is about. The SDK is slow enough that no flood must reach it. */
  #receiveNotification(method: string, params: JsonObject, carrier?: PendingRequest): PendingRequest | undefined {
    if (method === "notifications/cancelled") {
      const [requestId, asked] =
        [...this.#serverRequests].findLast(([, { id }]) => isSameJson(id, params.requestId)) ?? [];
      if (asked && !asked.isCancelled) this.#toSdk({ jsonrpc: "2.0", method, params: { requestId } });
      if (asked) asked.isCancelled = true;
      return undefined;
    }
    if (method !== "notifications/progress") {
      const open = [...this.#pending.values()].filter(({ ended }) => !ended.signal.aborted);
      const pending = carrier ?? open.findLast(({ onNotification }) => onNotification) ?? open.at(-1);
      if (LIST_CHANGES.has(method)) (pending?.endpoint ?? this.#channel.endpoint).onListChange?.();
      pending?.onNotification?.(method, params);
      // Such a notification on a request's own response does not show that the request is running.
      return carrier ? undefined : pending;
    }
    const pending = this.#findByProgressToken(params.progressToken, carrier);
    pending?.deadline.touch();
    pending?.onProgress?.(parseProgress(params));
    pending?.onNotification?.(method, params);
    return pending;
  }

  /** A request's progress token is its id if it has `onProgress`, and otherwise what its caller put in `_meta`. */
  #findByProgressToken(token: unknown, carrier?: PendingRequest): PendingRequest | undefined {
    const hasOwnToken = ({ params, ended }: PendingRequest): boolean =>
      !ended.signal.aborted && isJsonObject(params?._meta) && isSameJson(params._meta.progressToken, token);
    if (token === undefined) return undefined;
    if (carrier && hasOwnToken(carrier)) return carrier;
    return this.findPending(token) ?? [...this.#pending.values()].find(hasOwnToken);
  }

  /**
   * Returns the requests that may have caused one of the server's, given the SDK's id for that one. On the standalone
   * stream nothing says which it was, so all are candidates.
   */
  requestsBehind(sdkId: unknown): PendingRequest[] {
    const carrierId = this.findServerRequest(sdkId)?.carrierId;
    return [...this.#pending.values()].filter(({ id }) => carrierId === undefined || id === carrierId);
  }

  /** Finds a request that has not ended. A server may send its id back as a string. */
  findPending(id: unknown): PendingRequest | undefined {
    const pending = typeof id === "string" || isJsonNumber(id) ? this.#pending.get(Number(toText(id))) : undefined;
    return pending?.ended.signal.aborted ? undefined : pending;
  }

  findServerRequest(sdkId: unknown): ServerRequest | undefined {
    return this.#serverRequests.get(Number(sdkId));
  }
}
