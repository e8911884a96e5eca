import { deserializeMessage, type Transport } from "@modelcontextprotocol/client";
import type { ChannelInternals } from "./pending-requests.ts";
import { createRelayFetch } from "./relay.ts";
import { readStandaloneStream } from "./standalone-stream.ts";

/**
 * The HTTP+SSE transport of 2024. The SDK's own delivers each message twice in workerd, whose `dispatchEvent` calls
 * `onmessage` after the SDK's `EventSource` already has.
 */
export function sseTransport(channel: ChannelInternals): Transport {
  const headers: Record<string, string> = { "content-type": "application/json" };
  const opened = Promise.withResolvers<void>();

  function onMessage(json: string): void {
    try {
      transport.onmessage?.(deserializeMessage(json));
    } catch {
      // An invalid message is skipped, like any other noise between events.
    }
  }

  function onPostUrl(url: string): void {
    channel.postUrl = url;
    opened.resolve();
  }

  const transport: Transport = {
    start() {
      readStandaloneStream(channel, { headers: { accept: "text/event-stream" }, onMessage, onPostUrl }).catch(
        (error: unknown) => {
          // The session ends with its stream.
          channel.closing.abort(error);
          for (const pending of channel.pendingRequests) pending.fail(error);
        },
      );
      return opened.promise;
    },
    async send(message) {
      await createRelayFetch(channel)(channel.endpoint.url, { method: "POST", headers, body: JSON.stringify(message) });
    },
    setProtocolVersion(version) {
      headers["mcp-protocol-version"] = version;
    },
    // The stream itself is ended by aborting `channel.closing`, which carries the cause.
    close: async () => transport.onclose?.(),
  };
  return transport;
}
