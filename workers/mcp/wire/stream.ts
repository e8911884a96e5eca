import { ApiError } from "../../platform/errors.ts";
import { brokenOff } from "../../platform/fetch.ts";
import { whenAborted } from "../../platform/waits.ts";
import { admit, concerned, type Flight, type Wire } from "./flight.ts";
import { exchange, hasType, type Reply } from "./http.ts";
import { parseMessages, readEvents } from "./messages.ts";
import { readRefusal } from "./refusal.ts";

const MAX_OVERHEARD = 100;

interface Listener {
  headers: Record<string, string>;
  onMessage(json: string): void;
  /** For an HTTP+SSE server, which first names the URL for messages. */
  onPostUrl?(url: string): void;
}

/** Reads the server's own stream, a GET that all requests of a channel share, and throws what ended it. */
export async function readStream(wire: Wire, { headers, onMessage, onPostUrl }: Listener): Promise<never> {
  const sending = { label: "stream", method: "GET", headers, signal: wire.closing.signal };
  let answered: Flight | undefined;
  try {
    await exchange(wire.endpoint, sending, async (reply) => {
      if (!reply.ok || !hasType(reply, "text/event-stream")) throw await readRefusal(reply);
      // It stays open for long, so it is traced now, and each message with the request that it is for.
      if (!onPostUrl) reply.report();
      for await (const { event, data } of readEvents(reply)) {
        if (event === "endpoint" && onPostUrl) {
          onPostUrl(postUrlOf(data, reply));
          reply.report();
        }
        for (const message of parseMessages(data, reply.mask).filter((message) => admit(wire, message))) {
          const flight = concerned(wire, message);
          if (!message.method) {
            answered = flight;
            reply.resetCount();
          }
          if (flight && (!message.method || flight.overheard.length < MAX_OVERHEARD)) flight.overheard.push(data);
          onMessage(JSON.stringify(message));
        }
      }
    });
    throw brokenOff(new URL(wire.endpoint.url).host);
  } finally {
    wire.stream = "closed";
    // The SDK may still be handing on the last answer, which the end of the stream must not overtake.
    if (answered) await whenAborted(answered.over);
  }
}

function postUrlOf(named: string, reply: Reply): string {
  const home = new URL(reply.url);
  const url = URL.parse(named.trim(), reply.url);
  // Behind a TLS proxy, a server believes that it speaks http.
  if (url?.host === home.host && /^https?:$/.test(url.protocol)) return home.origin + url.pathname + url.search;
  throw new ApiError("protocol_error", "The server's endpoint event names an address on another site.", {
    hint: "Have it send a path, such as /messages, or a URL on its own origin.",
  });
}
