import type {
  JSONRPCMessage,
  JSONRPCNotification,
  JSONRPCRequest,
  Transport,
  TransportSendOptions,
} from "@modelcontextprotocol/client";
import { LIMITS } from "../../contract/limits.ts";
import { ApiError, apiError } from "../../platform/errors.ts";
import { connectionBrokenError, responseTooLargeError } from "../../platform/outbound/fetch.ts";
import { truncate } from "../../platform/text.ts";
import { sleep, whenAborted } from "../../platform/waits.ts";
import { serverMessageOf } from "../diagnosis.ts";
import type { Endpoint, LateAnswer, Protocol } from "../types.ts";
import { isStateless } from "../versions.ts";
import type { CookieJar } from "./cookies.ts";
import { withDeadline } from "./deadline.ts";
import { Dispatcher, type PendingRequest } from "./dispatcher.ts";
import {
  type ExchangeRequest,
  type ExchangeResponse,
  hasContentType,
  readLines,
  readText,
  runExchange,
} from "./http.ts";
import { parseMessages, readSseEvents, routingHeaders } from "./messages.ts";
import { isChallenge, ResponseError, readResponseError } from "./response-error.ts";

const EVENT_STREAM = "text/event-stream";
/** A 2026 server sends log messages only to a request that names a level under this key of `_meta`. */
const LOG_LEVEL_KEY = "io.modelcontextprotocol/logLevel";
/** The requests of a server for which a tool waits on a person or a model. */
const AWAITED_METHODS = ["elicitation/create", "sampling/createMessage"];
/** How long a server gets to acknowledge a message that has no JSON-RPC response. */
const ONE_WAY_MS = { answer: 10_000, initialized: 3000, other: 1000 };
const MAX_FAILED_RESUMES = 3;
const MAX_RESUMES = 600;
/** The most messages from the standalone stream that are traced with one request, besides its response. */
const MAX_TRACED_MESSAGES = 100;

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

type Outgoing = Omit<ExchangeRequest, "signal" | "maxBytes">;

/**
 * The transport of one channel: Streamable HTTP of every revision, or the HTTP+SSE of 2024. It reads from top to bottom
 * as a request goes: out to the server, its response, and the standalone stream. What comes back goes to `dispatcher`.
 */
export class HttpTransport implements Transport {
  /** This tells the SDK that closing a request's connection cancels it at a 2026 server. */
  readonly hasPerRequestStream = true;
  /** The SDK skips the handshake if this is set, even to an empty string. The id that is sent is the channel's. */
  sessionId?: string;
  onmessage?: Transport["onmessage"];
  onclose?: Transport["onclose"];

  readonly dispatcher: Dispatcher;
  readonly #channel: ChannelState;
  /** The agreed revision. It is unset until the handshake has its result, which also brings the session id. */
  #version?: string;
  /** The URL to which an HTTP+SSE server wants messages posted. */
  #postUrl?: string;

  constructor(channel: ChannelState) {
    this.#channel = channel;
    this.dispatcher = new Dispatcher(channel, (message) => this.onmessage?.(message));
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
        this.dispatcher.failAll(error);
      }),
    );
  }

  /** Tells the SDK only. The stream is ended by aborting the channel's `closing`, which carries the cause. */
  async close(): Promise<void> {
    this.onclose?.();
  }

  async endSession(): Promise<void> {
    if (!this.#channel.sessionId) return;
    await sendOneWay(this.#channel.endpoint, this.#inSession("end session", "DELETE"), ONE_WAY_MS.other);
  }

  /** Sends what the SDK has built, with the ids and the method that the server is to see. */
  send(message: JSONRPCMessage, { relatedRequestId, headers }: TransportSendOptions = {}): Promise<void> {
    if (!("method" in message)) return this.#sendResponse(message);
    if (relatedRequestId === undefined) return this.#sendNotification(this.#channel.endpoint, message);
    const pending = this.dispatcher.findPending(relatedRequestId);
    if (!pending) return Promise.resolve();
    const exchange =
      "id" in message ? this.#sendRequest(pending, message, headers) : this.#sendCancellation(pending, message);
    pending.exchanges.push(exchange);
    return exchange;
  }

  #sendCancellation({ id, endpoint, signal }: PendingRequest, message: JSONRPCNotification): Promise<void> {
    const reason = signal.reason instanceof ApiError ? "Madang gave up on the call." : "The user stopped the call.";
    return this.#sendNotification(endpoint, { ...message, params: { ...message.params, requestId: id, reason } });
  }

  async #sendNotification(endpoint: Endpoint, message: JSONRPCNotification): Promise<void> {
    const timeoutMs = message.method === "notifications/initialized" ? ONE_WAY_MS.initialized : ONE_WAY_MS.other;
    const refusal = await sendOneWay(
      endpoint,
      this.#post(message.method, message),
      timeoutMs,
      this.#channel.closing.signal,
    );
    if (isChallenge(refusal)) throw refusal;
  }

  async #sendResponse(message: Exclude<JSONRPCMessage, { method: string }>): Promise<void> {
    const asked = this.dispatcher.findServerRequest(message.id);
    if (!asked) return;
    const candidates = this.dispatcher.requestsBehind(message.id);
    const { endpoint } = candidates.at(-1) ?? this.#channel;
    const outgoing = this.#post(`answer to ${truncate(asked.method, 100)}`, { ...message, id: asked.id });
    const refusal = await sendOneWay(endpoint, outgoing, ONE_WAY_MS.answer, this.#channel.closing.signal);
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
      await sendOneWay(
        endpoint,
        this.#post("late answer", { jsonrpc: "2.0", id, ...answer }),
        ONE_WAY_MS.answer,
        signal,
      );
    }
  }

  /** Builds the POST for a message. It is the only place where one is serialized. */
  #post(label: string, message: object, routing?: Record<string, string>): Outgoing {
    const accept = this.#postUrl ? undefined : { accept: `application/json, ${EVENT_STREAM}` };
    const headers = { ...routing, ...accept, "content-type": "application/json" };
    return { ...this.#inSession(label, "POST", headers), url: this.#postUrl, body: JSON.stringify(message) };
  }

  /** Builds an HTTP request with the session's id, version and cookies. */
  #inSession(label: string, method: string, others?: Record<string, string>): Outgoing {
    const { sessionId, cookies } = this.#channel;
    const headers = {
      ...others,
      ...(sessionId && { "mcp-session-id": sessionId }),
      ...(this.#version && { "mcp-protocol-version": this.#version }),
    };
    return { label, method, headers, cookies };
  }

  /** Posts a request and reads until it has ended. A throw from here is what the SDK's request rejects with. */
  async #sendRequest(
    pending: PendingRequest,
    message: JSONRPCRequest,
    paramHeaders?: TransportSendOptions["headers"],
  ): Promise<void> {
    pending.sdkId = message.id;
    const { id, method, endpoint, onProgress } = pending;
    const hasNoSession = isStateless(this.#channel.protocol);
    // The SDK was given a tool's arguments as doubles, from which it makes the headers. The body has their digits.
    const given = pending.tool ? { ...message.params, arguments: pending.params?.arguments } : message.params;
    const wantsLogs = hasNoSession && endpoint.logLevel;
    const meta = {
      ...(wantsLogs && { [LOG_LEVEL_KEY]: endpoint.logLevel }),
      ...given?._meta,
      ...(onProgress && { progressToken: id }),
    };
    const params = onProgress || wantsLogs ? { ...given, _meta: meta } : given;
    const routing = hasNoSession ? { ...paramHeaders, ...routingHeaders(method, params) } : {};
    const post = this.#post(method, { ...message, id, method, params }, routing);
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
      const headers = { accept: EVENT_STREAM, "last-event-id": position.lastEventId ?? "" };
      try {
        await this.#exchange(pending, this.#inSession(`${pending.method} (resumed)`, "GET", headers));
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
        if (this.dispatcher.receive(message, pending)) pending.isRunning = true;
      }
      return ended.signal.aborted;
    };
    if (!hasContentType(response, EVENT_STREAM)) {
      // Events, or one message on each line, may come under the wrong content type.
      const endsAtLine = (line: string): boolean => endsRequest(line.replace(/^data:/, ""));
      // The response to this method does not end, so its lines are taken as they come.
      if (pending.method === "subscriptions/listen") {
        for await (const line of readLines(response)) if (endsAtLine(line)) return;
      }
      const text = await readText(response);
      position.characters += text.length;
      if (endsRequest(text)) return;
      if (text.matchAll(/^(data:|\{).*$/gm).some(([line]) => line !== text.trim() && endsAtLine(line))) return;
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
    const { endpoint, closing } = this.#channel;
    const outgoing = { ...this.#inSession("stream", "GET", { accept: EVENT_STREAM }), signal: closing.signal };
    await runExchange(endpoint, outgoing, async (response) => {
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
          const traced = this.dispatcher.receive(message)?.streamMessages;
          if (traced && !message.method) response.resetCount();
          if (traced && (!message.method || traced.length < MAX_TRACED_MESSAGES)) traced.push(data);
        }
      }
    });
    throw connectionBrokenError(new URL(endpoint.url).host);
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
    runExchange(endpoint, { ...outgoing, signal: deadline.signal }, async (response) =>
      response.ok ? undefined : readResponseError(response),
    ),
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
