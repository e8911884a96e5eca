import type { JSONRPCMessage, RequestOptions, Transport, TransportSendOptions } from "@modelcontextprotocol/client";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonNumber, isJsonObject, type JsonNumber } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { isSameJson, toText } from "../../contract/numbers.ts";
import { LIST_CHANGES } from "../../contract/protocol/capabilities.ts";
import type { Tool } from "../../contract/protocol/mcp.ts";
import { ApiError, apiError } from "../../platform/errors.ts";
import { connectionBrokenError, responseTooLargeError } from "../../platform/outbound/fetch.ts";
import { truncate } from "../../platform/text.ts";
import { sleep, unlessAborted, whenAborted } from "../../platform/waits.ts";
import { serverMessageOf } from "../diagnosis.ts";
import type { CallHooks, Endpoint, LateAnswer, Protocol } from "../types.ts";
import { isStateless } from "../versions.ts";
import type { CookieJar } from "./cookies.ts";
import { type Deadline, withDeadline } from "./deadline.ts";
import {
  type ExchangeRequest,
  type ExchangeResponse,
  hasContentType,
  readLines,
  readText,
  runExchange,
} from "./http.ts";
import {
  parseMessages,
  parseProgress,
  type RpcMessage,
  readSseEvents,
  routingHeaders,
  type StreamPosition,
} from "./messages.ts";
import { isChallenge, ResponseError, readResponseError } from "./response-error.ts";

const EVENT_STREAM = "text/event-stream";
/** A 2026 server sends log messages only to a request that names a level under this key of `_meta`. */
const LOG_LEVEL_KEY = "io.modelcontextprotocol/logLevel";
/** The requests of a server for which a tool waits on a person or a model. */
const AWAITED_METHODS = ["elicitation/create", "sampling/createMessage"];
const MAX_FAILED_RESUMES = 3;
const MAX_RESUMES = 600;
/** The most requests from a server that one channel answers within a call's time limit. Each costs a subrequest. */
const MAX_SERVER_REQUESTS = 200;
/** The longest id and method, together, of a server's request. Both are kept for as long as the channel. */
const MAX_ID_AND_METHOD_CHARACTERS = 1000;
/** The most messages from the standalone stream that are traced with one request, besides its response. */
const MAX_TRACED_MESSAGES = 100;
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

export interface ChannelState {
  /** The endpoint for messages that belong to no request. */
  endpoint: Endpoint;
  protocol: Protocol;
  sessionId?: string;
  /** A stateless server has no session, and so no cookies are kept for it. */
  cookies?: CookieJar;
  /** The state of the standalone stream: the GET on which the server may send messages outside any response. */
  stream: "closed" | "open" | "unsupported";
  /** Aborting ends the stream. */
  closing: AbortController;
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
  error?: RpcMessage["error"];
  position: StreamPosition;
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

type Outgoing = Omit<ExchangeRequest, "signal" | "maxBytes">;

/**
 * The transport of one channel: Streamable HTTP of every revision, or the HTTP+SSE of 2024. It reads from top to bottom
 * as a request goes: out to the server, its response, the standalone stream, and each message back to the SDK.
 */
export class HttpTransport implements Transport {
  /** This tells the SDK that closing a request's connection cancels it at a 2026 server. */
  readonly hasPerRequestStream = true;
  /** The SDK skips the handshake if this is set, even to an empty string. The id that is sent is the channel's. */
  sessionId?: string;
  onmessage?: Transport["onmessage"];
  onclose?: Transport["onclose"];

  readonly #channel: ChannelState;
  readonly #pending = new Map<number, PendingRequest>();
  /** The server's requests, each under the id that the SDK knows it by, since a server may use its own id twice. */
  readonly #serverRequests = new Map<number, ServerRequest>();
  #serverRequestCount = 0;
  /** A stored session outlives its transport and must not see an id twice. Some servers keep ids in 32 bits. */
  #nextId = 1 + Math.floor(Math.random() * 2 ** 30);
  /** The agreed revision. It is unset until the handshake has its result, which also brings the session id. */
  #version?: string;
  /** The URL to which an HTTP+SSE server wants messages posted. */
  #postUrl?: string;

  constructor(channel: ChannelState) {
    this.#channel = channel;
  }

  get isBusy(): boolean {
    return this.#pending.size > 0;
  }

  setProtocolVersion(version: string): void {
    this.#version = version;
  }

  /** Waits for an HTTP+SSE server to name the URL for messages. Streamable HTTP needs no start. */
  async start(): Promise<void> {
    if (this.#channel.protocol.transport !== "sse") return;
    await new Promise<void>((onPostUrl) =>
      this.readStandaloneStream(onPostUrl).catch((error: unknown) => {
        // The session ends with its stream.
        this.#channel.closing.abort(error);
        for (const { ended, failure } of this.#pending.values()) if (!ended.signal.aborted) failure.abort(error);
      }),
    );
  }

  /** Tells the SDK only. The stream is ended by aborting the channel's `closing`, which carries the cause. */
  async close(): Promise<void> {
    this.onclose?.();
  }

  async endSession(): Promise<void> {
    if (!this.#channel.sessionId) return;
    const outgoing = {
      label: "end session",
      method: "DELETE",
      headers: this.#headers(),
      cookies: this.#channel.cookies,
    };
    await sendOneWay(this.#channel.endpoint, outgoing, 1000);
  }

  /**
   * Runs one request of the SDK's under its deadline, and throws the cause of a failure and not the SDK's wrapper. The
   * SDK hands `relatedRequestId` on to `send`, with the request and with its cancellation.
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

  /** Sends what the SDK has built, with the ids and the method that the server is to see. */
  send(message: JSONRPCMessage, { relatedRequestId, headers }: TransportSendOptions = {}): Promise<void> {
    if (!("method" in message)) return this.#sendResponse(message);
    if (relatedRequestId === undefined) return this.#sendNotification(this.#channel.endpoint, message);
    const pending = this.#findPending(relatedRequestId);
    if (!pending) return Promise.resolve();
    const { id, method, endpoint, onProgress } = pending;
    let exchange: Promise<void>;
    if ("id" in message) {
      pending.sdkId = message.id;
      // The SDK was given a tool's arguments as doubles, from which it makes the headers. The body has their digits.
      const given = pending.tool ? { ...message.params, arguments: pending.params?.arguments } : message.params;
      const wantsLogs = endpoint.logLevel && isStateless(this.#channel.protocol);
      const meta = {
        ...(wantsLogs && { [LOG_LEVEL_KEY]: endpoint.logLevel }),
        ...given?._meta,
        ...(onProgress && { progressToken: id }),
      };
      const params = onProgress || wantsLogs ? { ...given, _meta: meta } : given;
      const routing = isStateless(this.#channel.protocol) ? { ...headers, ...routingHeaders(method, params) } : {};
      exchange = this.#sendRequest(pending, this.#post(method, { ...message, id, method, params }, routing));
    } else {
      const reason =
        pending.signal.reason instanceof ApiError ? "Madang gave up on the call." : "The user stopped the call.";
      exchange = this.#sendNotification(endpoint, { ...message, params: { ...message.params, requestId: id, reason } });
    }
    pending.exchanges.push(exchange);
    return exchange;
  }

  async #sendNotification(endpoint: Endpoint, message: JSONRPCMessage & { method: string }): Promise<void> {
    const timeoutMs = message.method === "notifications/initialized" ? 3000 : 1000;
    const refusal = await sendOneWay(
      endpoint,
      this.#post(message.method, message),
      timeoutMs,
      this.#channel.closing.signal,
    );
    if (isChallenge(refusal)) throw refusal;
  }

  async #sendResponse(message: Exclude<JSONRPCMessage, { method: string }>): Promise<void> {
    const asked = this.#serverRequests.get(Number(message.id));
    if (!asked) return;
    const candidates = this.requestsBehind(message.id);
    const { endpoint } = candidates.at(-1) ?? this.#channel;
    const outgoing = this.#post(`answer to ${truncate(asked.method, 100)}`, { ...message, id: asked.id });
    const refusal = await sendOneWay(endpoint, outgoing, 10_000, this.#channel.closing.signal);
    if (!refusal || refusal.status >= 500 || !AWAITED_METHODS.includes(asked.method)) return;
    // The tool would wait for its answer for ever. Its call must not fail with the `ResponseError` itself, which could
    // pass for a refusal of the call and have it sent again.
    const [call, another] = candidates;
    if (!call || another || call.ended.signal.aborted) return;
    call.failure.abort(apiError("answer_refused", { status: refusal.status, quote: serverMessageOf(refusal) }));
  }

  /** Posts answers to requests that another transport of this session received. A refusal of one changes nothing. */
  async sendLateAnswers(endpoint: Endpoint, answers: LateAnswer[], signal: AbortSignal): Promise<void> {
    for (const { id, answer } of answers) {
      await sendOneWay(endpoint, this.#post("late answer", { jsonrpc: "2.0", id, ...answer }), 10_000, signal);
    }
  }

  /** Builds the POST for a message. It is the only place where one is serialized. */
  #post(label: string, message: object, routing?: Record<string, string>): Outgoing {
    const accept = this.#postUrl ? undefined : { accept: `application/json, ${EVENT_STREAM}` };
    const headers = this.#headers({ ...routing, ...accept, "content-type": "application/json" });
    return {
      label,
      method: "POST",
      url: this.#postUrl,
      headers,
      body: JSON.stringify(message),
      cookies: this.#channel.cookies,
    };
  }

  #headers(others?: Record<string, string>): Record<string, string> {
    const { sessionId } = this.#channel;
    return {
      ...others,
      ...(sessionId && { "mcp-session-id": sessionId }),
      ...(this.#version && { "mcp-protocol-version": this.#version }),
    };
  }

  /** Posts a request and reads until it has ended. A throw from here is what the SDK's request rejects with. */
  async #sendRequest(pending: PendingRequest, post: Outgoing): Promise<void> {
    try {
      const response = await this.#exchange(pending, post);
      await this.#resumeUntilEnded(pending);
      if (pending.error) throw new ResponseError(response, "", pending.error);
    } catch (error) {
      if (pending.isRunning && !pending.ended.signal.aborted) pending.failure.abort(error);
      throw error;
    }
  }

  /** Asks for the rest of a broken response, as often as it breaks. */
  async #resumeUntilEnded(pending: PendingRequest): Promise<void> {
    const { position, ended, maxBytes = LIMITS.resultBytes } = pending;
    for (let resumes = 0, failures = 0; !ended.signal.aborted; resumes++) {
      pending.isRunning = true;
      if (position.characters > maxBytes) throw responseTooLargeError(maxBytes);
      if (failures === MAX_FAILED_RESUMES || resumes === MAX_RESUMES) {
        throw connectionBrokenError(new URL(pending.endpoint.url).host);
      }
      await sleep(Math.min(Math.max(position.retryMs ?? 500, 100), 60_000), ended.signal).catch(() => {});
      if (ended.signal.aborted) return;
      const headers = this.#headers({ accept: EVENT_STREAM, "last-event-id": position.lastEventId ?? "" });
      try {
        await this.#exchange(pending, {
          label: `${pending.method} (resumed)`,
          method: "GET",
          headers,
          cookies: this.#channel.cookies,
        });
        failures = 0;
      } catch (error) {
        // A refused resumption must not look like a refused request, which could be sent again.
        if (!(error instanceof ResponseError) && !isConnectionLost(error)) throw error;
        failures++;
      }
    }
  }

  /** Runs one HTTP exchange for a request, until the request has ended or its response can be resumed. */
  #exchange(pending: PendingRequest, outgoing: Outgoing): Promise<ExchangeResponse> {
    const { endpoint, signal, maxBytes, ended } = pending;
    return runExchange(endpoint, { ...outgoing, signal, maxBytes }, async (response) => {
      if (!response.ok) throw await readResponseError(response);
      try {
        if (this.#postUrl) await whenAborted(ended.signal);
        else {
          // A Streamable HTTP server, too, may respond on the standalone stream.
          await Promise.race([this.#readResponse(pending, response), whenAborted(ended.signal)]);
          signal.throwIfAborted();
        }
        return response;
      } finally {
        for (const data of pending.streamMessages.splice(0)) response.record(`data: ${data}\n\n`);
      }
    });
  }

  async #readResponse(pending: PendingRequest, response: ExchangeResponse): Promise<void> {
    const { position, ended } = pending;
    if (!this.#version) this.#channel.sessionId ??= response.headers.get("mcp-session-id") || undefined;
    const endsRequest = (text: string): boolean => {
      for (const message of parseMessages(text, response.mask)) {
        if (message.error) message.id ??= pending.id;
        if (this.#receive(message, pending)) pending.isRunning = true;
      }
      return ended.signal.aborted;
    };
    if (!hasContentType(response, EVENT_STREAM)) {
      // Events, or one message on each line, may come under the wrong content type.
      const endsAtLine = (line: string): boolean => endsRequest(line.replace(/^data:/, ""));
      // A listening does not end, so its lines are taken as they come.
      if (pending.method === "subscriptions/listen") {
        for await (const line of readLines(response)) if (endsAtLine(line)) return;
      }
      const text = await readText(response);
      position.characters += text.length;
      if (
        endsRequest(text) ||
        text.matchAll(/^(data:|\{).*$/gm).some(([line]) => line !== text.trim() && endsAtLine(line))
      )
        return;
      throw new ResponseError(response, text);
    }
    try {
      for await (const { event, data } of readSseEvents(response, position)) {
        // This event comes from an HTTP+SSE server that opens its stream for any HTTP method.
        if (event === "endpoint") throw new ResponseError(response, "");
        if (endsRequest(data)) return;
      }
      throw connectionBrokenError(new URL(response.url).host);
    } catch (error) {
      const canResume = /^[\x20-\x7e]+$/.test(position.lastEventId ?? "") && !isStateless(this.#channel.protocol);
      if (!canResume || !isConnectionLost(error)) throw error;
    }
  }

  /**
   * Reads the standalone stream, a GET that all requests of a channel share, and throws what ended it. `onPostUrl` is
   * given for an HTTP+SSE server, whose first event names the URL to post messages to.
   */
  async readStandaloneStream(onPostUrl?: () => void): Promise<never> {
    const { endpoint, closing, cookies } = this.#channel;
    const headers = this.#headers({ accept: EVENT_STREAM });
    await runExchange(
      endpoint,
      { label: "stream", method: "GET", headers, cookies, signal: closing.signal },
      async (response) => {
        if (!response.ok || !hasContentType(response, EVENT_STREAM)) throw await readResponseError(response);
        // The stream stays open for long, so it is traced now. Each message is traced with the request that it is about.
        if (!onPostUrl) response.report();
        for await (const { event, data } of readSseEvents(response)) {
          if (event === "endpoint" && onPostUrl) {
            this.#postUrl = postUrlOf(data, response);
            response.report();
            onPostUrl();
          }
          for (const message of parseMessages(data, response.mask)) {
            const traced = this.#receive(message)?.streamMessages;
            if (traced && !message.method) response.resetCount();
            if (traced && (!message.method || traced.length < MAX_TRACED_MESSAGES)) traced.push(data);
          }
        }
      },
    );
    throw connectionBrokenError(new URL(endpoint.url).host);
  }

  /**
   * Acts on a message from the server, and returns the request that it is about. `carrier` is the request on whose
   * response it came. Results and params go to the SDK inside `sent`, where its schemas neither refuse nor rebuild them.
   */
  #receive(
    { id, method, params = {}, result, error }: RpcMessage,
    carrier?: PendingRequest,
  ): PendingRequest | undefined {
    if (!method) {
      const pending = this.#findPending(id);
      if (pending?.sdkId === undefined) return undefined;
      if (error) pending.error = error;
      else this.onmessage?.({ jsonrpc: "2.0", id: pending.sdkId, result: { resultType: "complete", sent: result } });
      pending.ended.abort();
      return pending;
    }
    if (id === undefined) return this.#receiveNotification(method, params, carrier);
    const isTooLong = `${toText(id)}${method}`.length > MAX_ID_AND_METHOD_CHARACTERS;
    // A channel under a standing stream lasts for days, during which a server may ping it again and again.
    for (const [old, { receivedAt }] of this.#serverRequests) {
      if (Date.now() - receivedAt < LIMITS.callMs) break;
      this.#serverRequests.delete(old);
    }
    if (isTooLong || this.#serverRequests.size === MAX_SERVER_REQUESTS) return undefined;
    const sdkId = this.#serverRequestCount++;
    this.#serverRequests.set(sdkId, { id, method, receivedAt: Date.now(), carrierId: carrier?.id });
    this.onmessage?.({ jsonrpc: "2.0", id: sdkId, method, params: { sent: params, id } });
    return this.requestsBehind(sdkId).at(-1);
  }

  /** Passes a notification to the request that it is about. The SDK is slow enough that no flood must reach it. */
  #receiveNotification(method: string, params: JsonObject, carrier?: PendingRequest): PendingRequest | undefined {
    if (method === "notifications/cancelled") {
      const [requestId, asked] =
        [...this.#serverRequests].findLast(([, { id }]) => isSameJson(id, params.requestId)) ?? [];
      if (asked && !asked.isCancelled) this.onmessage?.({ jsonrpc: "2.0", method, params: { requestId } });
      if (asked) asked.isCancelled = true;
      return undefined;
    }
    if (method !== "notifications/progress") {
      const open = [...this.#pending.values()].filter(({ ended }) => !ended.signal.aborted);
      const pending = carrier ?? open.findLast(({ onNotification }) => onNotification) ?? open.at(-1);
      if (LIST_CHANGES.has(method)) (pending ?? this.#channel).endpoint.onListChange?.();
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
    return this.#findPending(token) ?? [...this.#pending.values()].find(hasOwnToken);
  }

  /**
   * Returns the requests that may have caused one of the server's, given the SDK's id for that one. On the standalone
   * stream nothing says which it was, so all are candidates.
   */
  requestsBehind(sdkId: unknown): PendingRequest[] {
    const carrierId = this.#serverRequests.get(Number(sdkId))?.carrierId;
    return [...this.#pending.values()].filter(({ id }) => carrierId === undefined || id === carrierId);
  }

  /** Finds a request that has not ended. A server may send its id back as a string. */
  #findPending(id: unknown): PendingRequest | undefined {
    const pending = typeof id === "string" || isJsonNumber(id) ? this.#pending.get(Number(toText(id))) : undefined;
    return pending?.ended.signal.aborted ? undefined : pending;
  }
}

/**
 * Sends a notification, a response or a DELETE, none of which has a JSON-RPC response. Servers acknowledge these in
 * many ways, or never, so this never rejects. It returns the refusal, if there is one.
 */
function sendOneWay(
  endpoint: Endpoint,
  outgoing: Outgoing,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<ResponseError | undefined> {
  return withDeadline(endpoint.url, { timeoutMs, signal }, (deadline) =>
    runExchange(endpoint, { ...outgoing, signal: deadline.signal }, async (response) => {
      return response.ok ? undefined : readResponseError(response);
    }),
  ).catch(() => undefined);
}

function postUrlOf(named: string, response: ExchangeResponse): string {
  const streamUrl = new URL(response.url);
  const url = URL.parse(named.trim(), response.url);
  // Behind a TLS proxy, a server believes that it speaks http.
  if (url?.host === streamUrl.host && /^https?:$/.test(url.protocol))
    return streamUrl.origin + url.pathname + url.search;
  throw apiError("sse_endpoint_elsewhere");
}

function isConnectionLost(error: unknown): boolean {
  return error instanceof ApiError && error.code === "unreachable";
}
