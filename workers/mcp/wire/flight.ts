import { AsyncLocalStorage } from "node:async_hooks";
import { ProtocolError, type RequestOptions } from "@modelcontextprotocol/client";
import { LIMITS } from "../../contract/limits.ts";
import { brokenOff, tooLarge } from "../../platform/fetch.ts";
import { cut } from "../../platform/text.ts";
import { sleep, unlessAborted, within } from "../../platform/waits.ts";
import type { Endpoint } from "../types.ts";
import { isStateless } from "../versions.ts";
import type { ChannelState, Rpc } from "./channel.ts";
import type { Reply } from "./http.ts";
import type { Message, Position } from "./messages.ts";
import { Refusal } from "./refusal.ts";

const FRUITLESS_RESUMES = 3;
const MAX_RESUMES = 600;
/** Each costs a subrequest, so a server that asks without end is no longer answered. */
const MAX_REQUESTS_SERVED = 200;
/** Of such a request's id and method, which are remembered for as long as the channel. */
const MAX_NAME_CHARACTERS = 1000;
const UNTHINNED_NOTIFICATIONS = 500;
const THINNED_MS = 50;

/** A channel as its `fetch` sees it. */
export interface Wire extends ChannelState {
  flights: Set<Flight>;
  /** Where an HTTP+SSE server takes its messages. */
  postUrl?: string;
  /** The server's own requests so far. */
  asked: { id: unknown; method: string }[];
}

/** A request that is under way. */
export interface Flight extends Rpc {
  endpoint: Endpoint;
  /** Aborts when it is given up. */
  signal: AbortSignal;
  fail(error: unknown): void;
  /** Aborts when it has ended, in any way. */
  over: AbortSignal;
  /** Known once it has been sent. */
  id?: unknown;
  reply?: Reply;
  position: Position;
  resumes: number;
  /** The characters of its response so far, over all resumptions. */
  received: number;
  /** How many notifications have come for it, and when the last was let through. */
  notified: { count: number; at: number };
  exchanges: Promise<unknown>[];
  /** Resolves once the server has been told of its cancellation. */
  cancelled: PromiseWithResolvers<unknown>;
  /** What came for it on the server's own stream, for the trace. */
  overheard: string[];
}

/** The SDK does not tell its `fetch`, or a handler, which request it is working for. */
const flights = new AsyncLocalStorage<Flight | undefined>();

export function currentFlight(): Flight | undefined {
  const flight = flights.getStore();
  return flight?.over.aborted ? undefined : flight;
}

export function outsideFlights<T>(work: () => T): T {
  return flights.run(undefined, work);
}

/** Runs one request of the SDK's under our deadline, and gives its failures their causes back. */
export async function fly<T>(
  wire: Wire,
  rpc: Rpc & { endpoint: Endpoint },
  send: (options: RequestOptions) => Promise<T>,
): Promise<T> {
  const { deadline, onProgress } = rpc;
  const [failure, end] = [new AbortController(), new AbortController()];
  const signal = AbortSignal.any([deadline.signal, failure.signal]);
  signal.throwIfAborted();
  const flight: Flight = {
    ...rpc,
    signal,
    fail: (error) => end.signal.aborted || failure.abort(error),
    over: end.signal,
    position: {},
    resumes: 0,
    received: 0,
    notified: { count: 0, at: 0 },
    exchanges: [],
    cancelled: Promise.withResolvers(),
    overheard: [],
  };
  const onprogress: RequestOptions["onprogress"] = ({ message, ...counts }) => {
    deadline.touch();
    onProgress?.({ ...counts, ...(message !== undefined && { message: cut(message, 500) }) });
  };
  const options = { signal, timeout: LIMITS.callMs, ...(onProgress && { onprogress }) };

  wire.flights.add(flight);
  try {
    return await unlessAborted(flights.run(flight, send, options), signal).finally(() => {
      end.abort();
      // So that the trace is whole when the request returns.
      return Promise.allSettled(flight.exchanges);
    });
  } catch (error) {
    if (error instanceof ProtocolError && flight.reply) {
      throw new Refusal(flight.reply, "", { code: error.code, message: error.message, data: error.data });
    }
    // Awaited, since work that outlives its request may be dropped. A 2026 server needs only the closed connection.
    const cancels = flight.id !== undefined && rpc.method !== "initialize" && !isStateless(wire.protocol);
    if (cancels && error === signal.reason && !wire.closing.signal.aborted)
      await within(1000, flight.cancelled.promise);
    throw error;
  } finally {
    wire.flights.delete(flight);
  }
}

/** Bounds the SDK's attempts to get the rest of a broken response. The server's own stream waits for the next call. */
export function scheduleResume(resume: () => void, delayMs: number, failures: number): void {
  const flight = currentFlight();
  if (!flight) return;
  const { maxBytes = LIMITS.resultBytes } = flight;
  if (flight.received > maxBytes) flight.fail(tooLarge(maxBytes));
  else if (failures < FRUITLESS_RESUMES && flight.resumes++ < MAX_RESUMES) {
    sleep(Math.min(Math.max(delayMs, 100), 60_000), flight.over).then(resume, () => {});
  } else flight.fail(brokenOff(new URL(flight.endpoint.url).host));
}

/** Whether the SDK is to see a message: not an answer that nobody waits for, nor a request past the limit. */
export function admit(wire: Wire, message: Message): boolean {
  const { id, method } = message;
  if (!method) return concerned(wire, message) !== undefined;
  if (id === undefined) return admitNotification(wire, message);
  if (`${id}${method}`.length > MAX_NAME_CHARACTERS) return false;
  return wire.asked.length < MAX_REQUESTS_SERVED && wire.asked.push({ id, method }) > 0;
}

/** The SDK's checks make each one costly, so it gets only the two kinds that Madang acts on, and no flood of them. */
function admitNotification(wire: Wire, message: Message): boolean {
  const { method } = message;
  const flight = concerned(wire, message) ?? [...wire.flights].at(-1);
  if (!flight || (method !== "notifications/progress" && method !== "notifications/cancelled")) return false;
  if (++flight.notified.count > UNTHINNED_NOTIFICATIONS && Date.now() - flight.notified.at < THINNED_MS) return false;
  flight.notified.at = Date.now();
  return true;
}

/** The request that a message is about. A server's own request does not say, and is put down to the latest. */
export function concerned({ flights }: Wire, { id, method, params }: Message): Flight | undefined {
  if (method && id !== undefined) return [...flights].at(-1);
  const about = method ? (params?.progressToken ?? params?.requestId) : id;
  if (typeof about !== "string" && typeof about !== "number") return undefined;
  return [...flights].find((flight) => String(flight.id) === String(about));
}
