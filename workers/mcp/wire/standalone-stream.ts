import { ApiError } from "../../platform/errors.ts";
import { connectionBrokenError } from "../../platform/fetch.ts";
import { whenAborted } from "../../platform/waits.ts";
import { type ExchangeResponse, hasContentType, runExchange } from "./http.ts";
import { parseMessages, readSseEvents } from "./messages.ts";
import { acceptMessage, type ChannelInternals, findRelatedRequest, type PendingRequest } from "./pending-requests.ts";
import { readResponseError } from "./response-error.ts";

const MAX_TRACED_MESSAGES = 100;

interface StreamListener {
  headers: Record<string, string>;
  onMessage(json: string): void;
  /** Given for an HTTP+SSE server, whose first event names the URL to post messages to. */
  onPostUrl?(url: string): void;
}

/** Reads the standalone stream, a GET that all requests of a channel share, and throws what ended it. */
export async function readStandaloneStream(
  channel: ChannelInternals,
  { headers, onMessage, onPostUrl }: StreamListener,
): Promise<never> {
  const request = { label: "stream", method: "GET", headers, signal: channel.closing.signal };
  let answered: PendingRequest | undefined;
  try {
    await runExchange(channel.endpoint, request, async (response) => {
      if (!response.ok || !hasContentType(response, "text/event-stream")) throw await readResponseError(response);
      // The stream stays open for long, so it is traced now. Each message is traced with the request that it is about.
      if (!onPostUrl) response.report();
      for await (const { event, data } of readSseEvents(response)) {
        if (event === "endpoint" && onPostUrl) {
          onPostUrl(postUrlOf(data, response));
          response.report();
        }
        for (const message of parseMessages(data, response.mask).filter((message) => acceptMessage(channel, message))) {
          const pending = findRelatedRequest(channel, message);
          if (!message.method) {
            answered = pending;
            response.resetCount();
          }
          if (pending && (!message.method || pending.streamMessages.length < MAX_TRACED_MESSAGES))
            pending.streamMessages.push(data);
          onMessage(JSON.stringify(message));
        }
      }
    });
    throw connectionBrokenError(new URL(channel.endpoint.url).host);
  } finally {
    channel.stream = "closed";
    // The SDK may still be delivering the last response, so the end of the stream is reported only after that.
    if (answered) await whenAborted(answered.ended);
  }
}

function postUrlOf(named: string, response: ExchangeResponse): string {
  const streamUrl = new URL(response.url);
  const url = URL.parse(named.trim(), response.url);
  // Behind a TLS proxy, a server believes that it speaks http.
  if (url?.host === streamUrl.host && /^https?:$/.test(url.protocol))
    return streamUrl.origin + url.pathname + url.search;
  throw new ApiError("protocol_error", "The server's endpoint event names an address on another site.", {
    hint: "Have it send a path, such as /messages, or a URL on its own origin.",
  });
}
