import { EventSourceParserStream } from "eventsource-parser/stream";
import { rootCauseMessage } from "../errors.ts";
import { type OpenChannel, parseBridgeMessage } from "./channel.ts";

/** Connects over MCP's HTTP+SSE transport of 2024: the server sends one long stream, which names the URL to post to. */
export function sseChannel({ url, headers }: { url: string; headers: Record<string, string> }): OpenChannel {
  return (receive) => {
    const closing = new AbortController();
    const init = { signal: closing.signal, redirect: "error" } as const;
    const endpoint = Promise.withResolvers<URL>();

    async function listen(): Promise<string> {
      const { ok, status, body } = await fetch(url, { ...init, headers: { ...headers, accept: "text/event-stream" } });
      if (!ok || !body) return `${url} answered with HTTP ${status}.`;
      const events = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
      for await (const { event, data } of events) {
        const message = event === "endpoint" ? null : parseBridgeMessage(data);
        if (message) receive(message);
        if (event !== "endpoint") continue;
        const address = new URL(data, url);
        if (address.origin !== new URL(url).origin) return `${url} wants its messages sent to another origin.`;
        endpoint.resolve(address);
      }
      return `${url} closed its stream.`;
    }

    async function post(body: string): Promise<void> {
      const json = { ...headers, "content-type": "application/json" };
      const response = await fetch(await endpoint.promise, { ...init, method: "POST", headers: json, body });
      await response.body?.cancel();
      if (!response.ok) throw new Error(`a message was refused with HTTP ${response.status}`);
    }

    return {
      ended: listen().catch((error: unknown) => `The connection to ${url} failed: ${rootCauseMessage(error)}`),
      send: (message) => post(JSON.stringify(message)).catch((error: unknown) => closing.abort(error)),
      close: async () => closing.abort(),
    };
  };
}
