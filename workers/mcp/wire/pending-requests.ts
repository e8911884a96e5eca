import { AsyncLocalStorage } from "node:async_hooks";
import { ProtocolError, type RequestOptions } from "@modelcontextprotocol/client";
import { LIMITS } from "../../contract/limits.ts";
import { connectionBrokenError, responseTooLargeError } from "../../platform/fetch.ts";
import { truncate } from "../../platform/text.ts";
import { sleep, unlessAborted, valueWithin } from "../../platform/waits.ts";
import type { Endpoint } from "../types.ts";
import { isStateless } from "../versions.ts";
import type { ChannelState, RpcRequest } from "./channel.ts";
import type { ExchangeResponse } from "./http.ts";
import type { RpcMessage, StreamPosition } from "./messages.ts";
import { ResponseError } from "./response-error.ts";

const MAX_FAILED_RESUMES = 3;
const MAX_RESUMES = 600;
/** The most requests from a server that one channel answers. Each answer costs a subrequest. */
const MAX_SERVER_REQUESTS = 200;
/** The longest id and method, together, of a server's request. Both are kept for as long as the channel. */
const MAX_ID_AND_METHOD_CHARACTERS = 1000;
const UNTHROTTLED_NOTIFICATIONS = 500;
const THROTTLE_MS = 50;

/** The state of a channel that its transport, its `fetch` and its request handler share. */
export interface ChannelInternals extends ChannelState {
  pendingRequests: Set<PendingRequest>;
  /** The URL to which an HTTP+SSE server wants messages posted. */
  postUrl?: string;
  /** The requests that the server has sent on this channel so far. */
  serverRequests: { id: unknown; method: string }[];
}

/** A request to the server that has not ended yet. */
export interface PendingRequest extends RpcRequest {
  endpoint: Endpoint;
  /** Aborts when the request times out, is stopped, or is ended by `fail`. */
  signal: AbortSignal;
  fail(error: unknown): void;
  /** Aborts when the request has ended, in any way. */
  ended: AbortSignal;
  /** The JSON-RPC id, which is known once the request has been sent. */
  id?: unknown;
  response?: ExchangeResponse;
  position: StreamPosition;
  resumes: number;
  /** The length of the response so far, over all resumptions. */
  receivedCharacters: number;
  /** How many notifications have come for the request, and when the last one was passed on. */
  notifications: { count: number; at: number };
  exchanges: Promise<unknown>[];
  /** Resolves once the server has been sent `notifications/cancelled` for the request. */
  cancelled: PromiseWithResolvers<unknown>;
  /** The messages about the request that came on the standalone stream, kept for its trace. */
  streamMessages: string[];
}

/** Holds the request that the running code works for. The SDK does not pass that to its `fetch` or to a handler. */
const requestContext = new AsyncLocalStorage<PendingRequest | undefined>();

export function currentRequest(): PendingRequest | undefined {
  const pending = requestContext.getStore();
  return pending?.ended.aborted ? undefined : pending;
}

export function runOutsideRequests<T>(work: () => T): T {
  return requestContext.run(undefined, work);
}

/** Runs one SDK request under its deadline. A failure is thrown as its original cause, and not as the SDK's wrapper. */
export async function sendRequest<T>(
  channel: ChannelInternals,
  rpc: RpcRequest & { endpoint: Endpoint },
  send: (options: RequestOptions) => Promise<T>,
): Promise<T> {
  const { deadline, onProgress } = rpc;
  const [failure, end] = [new AbortController(), new AbortController()];
  const signal = AbortSignal.any([deadline.signal, failure.signal]);
  signal.throwIfAborted();
  const pending: PendingRequest = {
    ...rpc,
    signal,
    fail: (error) => end.signal.aborted || failure.abort(error),
    ended: end.signal,
    position: {},
    resumes: 0,
    receivedCharacters: 0,
    notifications: { count: 0, at: 0 },
    exchanges: [],
    cancelled: Promise.withResolvers(),
    streamMessages: [],
  };
  const onprogress: RequestOptions["onprogress"] = ({ message, ...counts }) => {
    deadline.touch();
    onProgress?.({ ...counts, ...(message !== undefined && { message: truncate(message, 500) }) });
  };
  const options = { signal, timeout: LIMITS.callMs, ...(onProgress && { onprogress }) };

  channel.pendingRequests.add(pending);
  try {
    return await unlessAborted(requestContext.run(pending, send, options), signal).finally(() => {
      end.abort();
      // Wait for the HTTP exchanges, so that the trace is complete when the request returns.
      return Promise.allSettled(pending.exchanges);
    });
  } catch (error) {
    if (error instanceof ProtocolError && pending.response) {
      throw new ResponseError(pending.response, "", { code: error.code, message: error.message, data: error.data });
    }
    // The cancellation is awaited, since work that outlives its request may be dropped. A 2026 server is sent none:
    // closing the connection is enough.
    const cancels = pending.id !== undefined && rpc.method !== "initialize" && !isStateless(channel.protocol);
    if (cancels && error === signal.reason && !channel.closing.signal.aborted)
      await valueWithin(1000, pending.cancelled.promise);
    throw error;
  } finally {
    channel.pendingRequests.delete(pending);
  }
}

/**
 * Schedules and limits the SDK's attempts to resume a broken response. The standalone stream is not resumed: the next
 * call opens it again.
 */
export function scheduleResume(resume: () => void, delayMs: number, failures: number): void {
  const pending = currentRequest();
  if (!pending) return;
  const { maxBytes = LIMITS.resultBytes } = pending;
  if (pending.receivedCharacters > maxBytes) pending.fail(responseTooLargeError(maxBytes));
  else if (failures < MAX_FAILED_RESUMES && pending.resumes++ < MAX_RESUMES) {
    sleep(Math.min(Math.max(delayMs, 100), 60_000), pending.ended).then(resume, () => {});
  } else pending.fail(connectionBrokenError(new URL(pending.endpoint.url).host));
}

/**
 * Decides whether a message is passed to the SDK, and counts it against the limits. A response that nobody waits for is
 * dropped, and so is a server's request over the limits.
 */
export function acceptMessage(channel: ChannelInternals, message: RpcMessage): boolean {
  const { id, method } = message;
  if (!method) return findRelatedRequest(channel, message) !== undefined;
  if (id === undefined) return acceptNotification(channel, message);
  if (`${id}${method}`.length > MAX_ID_AND_METHOD_CHARACTERS) return false;
  return channel.serverRequests.length < MAX_SERVER_REQUESTS && channel.serverRequests.push({ id, method }) > 0;
}

/**
 * Accepts only the two notifications that Madang acts on, and throttles a flood of them. The SDK's validation makes
 * each one costly.
 */
function acceptNotification(channel: ChannelInternals, message: RpcMessage): boolean {
  const { method } = message;
  const pending = findRelatedRequest(channel, message) ?? [...channel.pendingRequests].at(-1);
  if (!pending || (method !== "notifications/progress" && method !== "notifications/cancelled")) return false;
  if (++pending.notifications.count > UNTHROTTLED_NOTIFICATIONS && Date.now() - pending.notifications.at < THROTTLE_MS)
    return false;
  pending.notifications.at = Date.now();
  return true;
}

/** Finds the pending request that a message is about. A request from the server names none, so it gets the latest. */
export function findRelatedRequest(
  { pendingRequests }: ChannelInternals,
  { id, method, params }: RpcMessage,
): PendingRequest | undefined {
  if (method && id !== undefined) return [...pendingRequests].at(-1);
  const relatedId = method ? (params?.progressToken ?? params?.requestId) : id;
  if (typeof relatedId !== "string" && typeof relatedId !== "number") return undefined;
  return [...pendingRequests].find((pending) => String(pending.id) === String(relatedId));
}
