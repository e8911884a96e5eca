import pMap from "p-map";
import { LIMITS } from "../../contract/limits.ts";
import { ApiError, apiError } from "../errors.ts";
import { type AddressRules, checkAddress } from "./address.ts";
import { followRedirects } from "./redirects.ts";

export const USER_AGENT = "Madang/1";

export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

interface GuardOptions extends AddressRules {
  /** The deadline covers the whole request, up to the last byte of the response body. */
  timeoutMs?: number;
  maxBytes?: number;
  /** Returns a 303 as it is, for a caller to whom only the answer to its own method and body counts. */
  keepsMethod?: boolean;
}

type BodyReader = Pick<ReadableStreamDefaultReader<Uint8Array>, "read" | "cancel">;

interface BodyGuardOptions {
  host: string;
  maxBytes: number;
  signal: AbortSignal;
  onEnd?: () => void;
}

export interface GuardedBody extends BodyReader {
  /** Resets the bytes counted toward `maxBytes`, for a stream that carries many responses. */
  resetCount(): void;
}

const guardedBodies = new WeakMap<Response, BodyReader>();

/**
 * Cloudflare lets an invocation have six connections that await their headers, and queues any more while their
 * deadlines run. One of the six is left for D1 and KV.
 */
const CONCURRENT_REQUESTS = 5;

/**
 * Runs `send` for many items, a few at a time, and returns the results in order. `send` must send its requests one
 * after another. Each deadline that it sets then starts only when its request can. When `signal` aborts, this rejects
 * and starts no further item.
 */
export function mapOutbound<Item, Result>(
  items: Item[],
  send: (item: Item) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result[]> {
  return pMap(items, send, { concurrency: CONCURRENT_REQUESTS, signal });
}

/** Makes a `fetch` that checks the address, adds a User-Agent and returns a redirect without following it. */
export function singleHopFetch(rules: AddressRules): (request: Request) => Promise<Response> {
  return async (request) => {
    const url = checkAddress(request.url, rules);
    const headers = new Headers(request.headers);
    if (!headers.has("user-agent")) headers.set("user-agent", USER_AGENT);
    try {
      return await fetch(request, { headers, redirect: "manual" });
    } catch (error) {
      request.signal.throwIfAborted();
      throw unreachableError(url.host, error);
    }
  };
}

/**
 * Makes the `fetch` for outbound requests. It checks the address and every redirect, and limits time and size. The call
 * and the response body fail with an `ApiError` that has a connection code, or with the reason of the caller's own
 * signal.
 */
export function guardedFetch({
  timeoutMs = 30_000,
  maxBytes = LIMITS.resultBytes,
  keepsMethod,
  ...rules
}: GuardOptions): Fetch {
  const fetchOnce = singleHopFetch(rules);
  return async (input, init) => {
    const { host } = checkAddress(input instanceof Request ? input.url : input, rules);
    const request = new Request(input, init);
    // Reading a body back would let all other waiting work go ahead of the request.
    const body = typeof init?.body === "string" ? init.body : request.body && (await request.arrayBuffer());
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(timeoutError(host, timeoutMs)), timeoutMs);
    const signal = AbortSignal.any([init?.signal ?? request.signal, deadline.signal]);
    try {
      const response = await followRedirects(
        { url: request.url, method: request.method, headers: request.headers, body, signal },
        ({ url, ...rest }) => fetchOnce(new Request(url, rest)),
        { keepsMethod },
      );
      if (response.body) {
        const reader = guardBody(response.body, { host, maxBytes, signal, onEnd: () => clearTimeout(timer) });
        const guarded = new Response(streamOf(reader), response);
        guardedBodies.set(guarded, reader);
        return guarded;
      }
      clearTimeout(timer);
      return response;
    } catch (error) {
      clearTimeout(timer);
      throw signal.aborted ? signal.reason : error;
    }
  };
}

/**
 * Returns a reader for a response body of many small chunks. The same limits apply as to `response.body`, but the
 * reader bypasses the wrapping stream, which would double the cost of each chunk.
 */
export function bodyReaderOf(response: Response): BodyReader | undefined {
  return guardedBodies.get(response) ?? response.body?.getReader();
}

function streamOf(reader: BodyReader): ReadableStream<Uint8Array> {
  return new ReadableStream(
    {
      async pull(controller) {
        const chunk = await reader.read();
        if (chunk.done) controller.close();
        else controller.enqueue(chunk.value);
      },
      cancel: () => reader.cancel(),
    },
    { highWaterMark: 0 },
  );
}

/**
 * Wraps a response body in a reader that allows up to `maxBytes`. The body is released when it fails, when it is
 * cancelled and when `signal` aborts. A read fails with an `ApiError`, or with the signal's reason.
 */
export function guardBody(
  body: ReadableStream<Uint8Array>,
  { host, maxBytes, signal, onEnd }: BodyGuardOptions,
): GuardedBody {
  const reader = body.getReader();
  let size = 0;

  function end(): void {
    signal.removeEventListener("abort", cancel);
    onEnd?.();
  }

  async function cancel(): Promise<void> {
    end();
    await reader.cancel().catch(() => {});
    // workerd keeps a failed body's error alive, and the error's stack refers to this reader. Unless the reader
    // releases the body, none of the three is ever freed.
    reader.releaseLock();
  }

  signal.addEventListener("abort", cancel);
  return {
    async read() {
      try {
        const chunk = await reader.read();
        signal.throwIfAborted();
        size += chunk.value?.byteLength ?? 0;
        if (size > maxBytes) throw responseTooLargeError(maxBytes);
        if (chunk.done) end();
        return chunk;
      } catch (error) {
        void cancel();
        signal.throwIfAborted();
        throw error instanceof ApiError ? error : connectionBrokenError(host);
      }
    },
    cancel,
    resetCount() {
      size = 0;
    },
  };
}

export function timeoutError(host: string, timeoutMs: number): ApiError {
  return apiError("no_answer_in_time", { host, seconds: timeoutMs / 1000 });
}

export function responseTooLargeError(maxBytes: number): ApiError {
  const limit =
    maxBytes < 2 ** 20 ? `${Math.round(maxBytes / 1024)} KB` : `${Number((maxBytes / 2 ** 20).toFixed(1))} MB`;
  return apiError("answer_too_large", { limit });
}

export function connectionBrokenError(host: string): ApiError {
  return apiError("connection_broken", { host });
}

/** The cause is guessed from the error's text, because each runtime words it differently and some do not give it. */
function unreachableError(host: string, error: unknown): ApiError {
  const cause = error instanceof Error ? `${error.message} ${error.cause}` : "";
  if (/ENOTFOUND|EAI_AGAIN|DNS/i.test(cause)) {
    return apiError("host_not_found", { host });
  }
  if (/TLS|SSL|certificate/i.test(cause)) {
    return apiError("tls_failed", { host });
  }
  return apiError("connection_failed", { host });
}
