import type { FetchLike } from "@modelcontextprotocol/client";
import { ApiError } from "../../platform/errors.ts";
import { connectionBrokenError } from "../../platform/fetch.ts";
import { truncate } from "../../platform/text.ts";
import { unlessAborted, whenAborted } from "../../platform/waits.ts";
import { isStateless } from "../versions.ts";
import { withDeadline } from "./deadline.ts";
import { type ExchangeRequest, type ExchangeResponse, hasContentType, readText, runExchange } from "./http.ts";
import { parseMessages, type RpcMessage, readSseEvents } from "./messages.ts";
import {
  acceptMessage,
  type ChannelInternals,
  currentRequest,
  findRelatedRequest,
  type PendingRequest,
} from "./pending-requests.ts";
import { isChallenge, ResponseError, readResponseError } from "./response-error.ts";
import { type ResponseWriter, respondEarly } from "./response-writer.ts";
import { readStandaloneStream } from "./standalone-stream.ts";

type Outgoing = Pick<ExchangeRequest, "method" | "url" | "headers" | "body">;

/**
 * Creates the `fetch` for the SDK's transports. It throws a failed response as a `ResponseError`, with all that the
 * diagnosis needs. The messages that it passes on are limited in size, masked and normalized, because the SDK silently
 * drops a malformed one.
 */
export function createRelayFetch(channel: ChannelInternals): FetchLike {
  return (_url, { method = "GET", body, ...init } = {}) => {
    const pending = currentRequest();
    const headers = Object.fromEntries(new Headers(init.headers));
    if (typeof body === "string") {
      const outgoing = { method, url: channel.postUrl, headers, body };
      const message: RpcMessage = JSON.parse(body);
      if (!pending || !message.method || message.id === undefined) return sendOneWay(channel, outgoing, message);
      pending.id = message.id;
      return relayRequest(channel, pending, outgoing);
    }
    if (method === "DELETE") return sendOneWay(channel, { method, headers });
    if (pending) return relayRequest(channel, pending, { method, headers });
    return respondEarly((writer) =>
      readStandaloneStream(channel, { headers, onMessage: (json) => writer.write(`data: ${json}`) }),
    );
  };
}

/** Sends a request, or with a GET asks for the rest of its broken response. */
function relayRequest(channel: ChannelInternals, pending: PendingRequest, outgoing: Outgoing): Promise<Response> {
  const { endpoint, method, signal, maxBytes } = pending;
  const request = { ...outgoing, label: outgoing.body ? method : `${method} (resumed)`, signal, maxBytes };
  return respondEarly((writer) => {
    const done = runExchange(endpoint, request, async (response) => {
      if (!response.ok) throw await readResponseError(response);
      pending.response ??= response;
      try {
        if (!channel.postUrl) return await relayResponse(channel, { pending, response, writer });
        writer.acknowledge();
        await whenAborted(pending.ended);
      } catch (error) {
        // The wait here ends without an error when the response came on the standalone stream.
        if (signal.aborted || error !== pending.ended.reason) throw error;
      } finally {
        for (const data of pending.streamMessages.splice(0)) response.record(`data: ${data}\n\n`);
      }
    }).catch((error: unknown) => {
      // The SDK retries a failed resumption. Its error must not become the request's own, or the request could be sent
      // again.
      const isRetriedBySdk = !outgoing.body && (error instanceof ResponseError || isConnectionLost(error));
      if (!isRetriedBySdk && (writer.isOpen || !outgoing.body)) pending.fail(error);
      throw error;
    });
    pending.exchanges.push(done);
    return done;
  });
}

/** Relays messages to the SDK until the request is answered, or until a stream that can be resumed ends. */
async function relayResponse(
  channel: ChannelInternals,
  { pending, response, writer }: { pending: PendingRequest; response: ExchangeResponse; writer: ResponseWriter },
) {
  const relayMessages = (text: string): boolean => {
    let answered = false;
    for (const message of parseMessages(text, response.mask)) {
      if (message.error) message.id ??= pending.id;
      if (!acceptMessage(channel, message)) continue;
      writer.write(`data: ${JSON.stringify(message)}`, response.headers);
      answered ||= !message.method && findRelatedRequest(channel, message) === pending;
    }
    return answered;
  };
  const read = async () => {
    const text = await unlessAborted(response.read(), pending.ended);
    pending.receivedCharacters += text?.length ?? 0;
    return text;
  };
  const counted = { ...response, read };
  if (!hasContentType(response, "text/event-stream")) {
    const text = await readText(counted);
    // Events may come under the wrong content type.
    if (relayMessages(text) || text.matchAll(/^data:(.*)$/gm).some(([, data = ""]) => relayMessages(data))) return;
    throw new ResponseError(response, text);
  }
  try {
    for await (const { event, data } of readSseEvents(counted, pending.position)) {
      // This event comes from an HTTP+SSE server that opens its stream for any HTTP method.
      if (event === "endpoint") throw new ResponseError(response, "");
      if (relayMessages(data)) return;
    }
    throw connectionBrokenError(new URL(response.url).host);
  } catch (error) {
    const { lastEventId = "", retryMs = "" } = pending.position;
    if (!isConnectionLost(error) || !/^[\x20-\x7e]+$/.test(lastEventId) || isStateless(channel.protocol)) throw error;
    // The position is repeated at each break, since the SDK forgets it when a resumed stream brings nothing.
    writer.write(`id: ${lastEventId}\nretry: ${retryMs}\ndata:`, response.headers);
  }
}

/**
 * Sends a notification, a response or a DELETE, none of which has a JSON-RPC response. Servers acknowledge these in
 * many ways, or never, so only a challenge counts as a failure.
 */
async function sendOneWay(channel: ChannelInternals, outgoing: Outgoing, message?: RpcMessage): Promise<Response> {
  const serverRequest = channel.serverRequests.findLast(({ id }) => id === message?.id);
  const label = serverRequest ? `answer to ${truncate(serverRequest.method, 100)}` : (message?.method ?? "end session");
  const timeoutMs = serverRequest ? 10_000 : label === "notifications/initialized" ? 3000 : 1000;
  const cancelled = message?.method ? findRelatedRequest(channel, message) : undefined;
  const { endpoint } = cancelled ?? currentRequest() ?? [...channel.pendingRequests].at(-1) ?? channel;
  await withDeadline(endpoint.url, { timeoutMs, signal: message && channel.closing.signal }, ({ signal }) =>
    runExchange(endpoint, { ...outgoing, label, signal }, async (response) => {
      if (!response.ok) throw await readResponseError(response);
    }),
  )
    .catch((error: unknown) => {
      if (isChallenge(error)) throw error;
    })
    .finally(() => cancelled?.cancelled.resolve(undefined));
  // The status is 204, because a 202 would make the SDK open the standalone stream after every handshake.
  return new Response(null, { status: 204 });
}

function isConnectionLost(error: unknown): boolean {
  return error instanceof ApiError && error.code === "unreachable";
}
