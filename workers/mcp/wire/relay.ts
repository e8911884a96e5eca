import type { FetchLike } from "@modelcontextprotocol/client";
import { ApiError } from "../../platform/errors.ts";
import { brokenOff } from "../../platform/fetch.ts";
import { cut } from "../../platform/text.ts";
import { unlessAborted, whenAborted } from "../../platform/waits.ts";
import { isStateless } from "../versions.ts";
import { withDeadline } from "./deadline.ts";
import { admit, concerned, currentFlight, type Flight, type Wire } from "./flight.ts";
import { exchange, hasType, type Reply, readText, type Sending } from "./http.ts";
import { type Message, parseMessages, readEvents } from "./messages.ts";
import { type Outlet, respondEarly } from "./outlet.ts";
import { isChallenge, Refusal, readRefusal } from "./refusal.ts";
import { readStream } from "./stream.ts";

type Outgoing = Pick<Sending, "method" | "url" | "headers" | "body">;

/**
 * The `fetch` of the SDK's transports. It throws a server's refusal whole, for the diagnosis, and passes on only
 * messages that are bounded, masked and mended: the SDK drops an imperfect one in silence.
 */
export function fetchFor(wire: Wire): FetchLike {
  return (_url, { method = "GET", body, ...init } = {}) => {
    const flight = currentFlight();
    const headers = Object.fromEntries(new Headers(init.headers));
    if (typeof body === "string") {
      const outgoing = { method, url: wire.postUrl, headers, body };
      const message: Message = JSON.parse(body);
      if (!flight || !message.method || message.id === undefined) return tell(wire, outgoing, message);
      flight.id = message.id;
      return ask(wire, flight, outgoing);
    }
    if (method === "DELETE") return tell(wire, { method, headers });
    if (flight) return ask(wire, flight, { method, headers });
    return respondEarly((outlet) => readStream(wire, { headers, onMessage: (json) => outlet.write(`data: ${json}`) }));
  };
}

/** Sends a request, or with a GET asks for the rest of its broken response. */
function ask(wire: Wire, flight: Flight, outgoing: Outgoing): Promise<Response> {
  const { endpoint, method, signal, maxBytes } = flight;
  const sending = { ...outgoing, label: outgoing.body ? method : `${method} (resumed)`, signal, maxBytes };
  return respondEarly((outlet) => {
    const done = exchange(endpoint, sending, async (reply) => {
      if (!reply.ok) throw await readRefusal(reply);
      flight.reply ??= reply;
      try {
        if (!wire.postUrl) return await relayResponse(wire, { flight, reply, outlet });
        outlet.acknowledge();
        await whenAborted(flight.over);
      } catch (error) {
        // An answer that came on the server's own stream ends the wait for one here.
        if (signal.aborted || error !== flight.over.reason) throw error;
      } finally {
        for (const data of flight.overheard.splice(0)) reply.record(`data: ${data}\n\n`);
      }
    }).catch((error: unknown) => {
      // The SDK tries a failed resumption again. Its refusal must not pass for the request's, which could be repeated.
      const isPassing = !outgoing.body && (error instanceof Refusal || isBroken(error));
      if (!isPassing && (outlet.isOpen || !outgoing.body)) flight.fail(error);
      throw error;
    });
    flight.exchanges.push(done);
    return done;
  });
}

/** Reads until the answer, or to the end of a stream that can be resumed. */
async function relayResponse(wire: Wire, { flight, reply, outlet }: { flight: Flight; reply: Reply; outlet: Outlet }) {
  const relayed = (text: string): boolean => {
    let answered = false;
    for (const message of parseMessages(text, reply.mask)) {
      if (message.error) message.id ??= flight.id;
      if (!admit(wire, message)) continue;
      outlet.write(`data: ${JSON.stringify(message)}`, reply.headers);
      answered ||= !message.method && concerned(wire, message) === flight;
    }
    return answered;
  };
  const read = async () => {
    const text = await unlessAborted(reply.read(), flight.over);
    flight.received += text?.length ?? 0;
    return text;
  };
  const patient = { ...reply, read };
  if (!hasType(reply, "text/event-stream")) {
    const text = await readText(patient);
    // Events may come under the wrong content type.
    if (relayed(text) || text.matchAll(/^data:(.*)$/gm).some(([, data = ""]) => relayed(data))) return;
    throw new Refusal(reply, text);
  }
  try {
    for await (const { event, data } of readEvents(patient, flight.position)) {
      // An HTTP+SSE server that opens its stream for any method.
      if (event === "endpoint") throw new Refusal(reply, "");
      if (relayed(data)) return;
    }
    throw brokenOff(new URL(reply.url).host);
  } catch (error) {
    const { lastEventId = "", retryMs = "" } = flight.position;
    if (!isBroken(error) || !/^[\x20-\x7e]+$/.test(lastEventId) || isStateless(wire.protocol)) throw error;
    // Said anew at each break, since the SDK forgets where it was when a resumed stream brings nothing.
    outlet.write(`id: ${lastEventId}\nretry: ${retryMs}\ndata:`, reply.headers);
  }
}

/** Sends what has no answer. Servers acknowledge it in many ways, or never, so only a challenge counts as a no. */
async function tell(wire: Wire, outgoing: Outgoing, message?: Message): Promise<Response> {
  const asked = wire.asked.findLast(({ id }) => id === message?.id);
  const label = asked ? `answer to ${cut(asked.method, 100)}` : (message?.method ?? "end session");
  const timeoutMs = asked ? 10_000 : label === "notifications/initialized" ? 3000 : 1000;
  const cancelled = message?.method ? concerned(wire, message) : undefined;
  const { endpoint } = cancelled ?? currentFlight() ?? [...wire.flights].at(-1) ?? wire;
  await withDeadline(endpoint.url, { timeoutMs, signal: message && wire.closing.signal }, ({ signal }) =>
    exchange(endpoint, { ...outgoing, label, signal }, async (reply) => {
      if (!reply.ok) throw await readRefusal(reply);
    }),
  )
    .catch((error: unknown) => {
      if (isChallenge(error)) throw error;
    })
    .finally(() => cancelled?.cancelled.resolve(undefined));
  // Not 202, at which the SDK would open the optional stream for every handshake.
  return new Response(null, { status: 204 });
}

function isBroken(error: unknown): boolean {
  return error instanceof ApiError && error.code === "unreachable";
}
