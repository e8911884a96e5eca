import { LIMITS } from "../contract/limits.ts";
import { type AddressRules, checkAddress } from "./address.ts";
import { ApiError } from "./errors.ts";
import { followRedirects } from "./redirects.ts";

export const USER_AGENT = "Madang/1";

export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

interface Guard extends AddressRules {
  /** For the whole exchange, to the last byte of the body. */
  timeoutMs?: number;
  maxBytes?: number;
}

type BodyReader = Pick<ReadableStreamDefaultReader<Uint8Array>, "read" | "cancel">;

interface BodyGuard {
  host: string;
  maxBytes: number;
  signal: AbortSignal;
  onEnd?: () => void;
}

export interface GuardedBody extends BodyReader {
  /** Starts the count of bytes anew, on a stream that carries many answers. */
  resetCount(): void;
}

const guardedBodies = new WeakMap<Response, BodyReader>();

/** One request to a checked address, with a User-Agent. A redirect is returned and not followed. */
export function networkHop(rules: AddressRules): (request: Request) => Promise<Response> {
  return async (request) => {
    const url = checkAddress(request.url, rules);
    const headers = new Headers(request.headers);
    if (!headers.has("user-agent")) headers.set("user-agent", USER_AGENT);
    try {
      return await fetch(request, { headers, redirect: "manual" });
    } catch (error) {
      request.signal.throwIfAborted();
      throw unreachable(url.host, error);
    }
  };
}

/**
 * The outbound `fetch`. It and the body of its response fail with an `ApiError` that has a connection code, or with
 * the reason of the caller's own signal.
 */
export function guardedFetch({ timeoutMs = 30_000, maxBytes = LIMITS.resultBytes, ...rules }: Guard): Fetch {
  const hop = networkHop(rules);
  return async (input, init) => {
    const { host } = checkAddress(input instanceof Request ? input.url : input, rules);
    const request = new Request(input, init);
    const body = request.body && (await request.arrayBuffer());
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(timedOut(host, timeoutMs)), timeoutMs);
    const signal = AbortSignal.any([init?.signal ?? request.signal, deadline.signal]);
    try {
      const response = await followRedirects(
        { url: request.url, method: request.method, headers: request.headers, body, signal },
        ({ url, ...rest }) => hop(new Request(url, rest)),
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

/** For a body of many small chunks. It is read under the same guard, but past a stream that would double their cost. */
export function readerOf(response: Response): BodyReader | undefined {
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
 * Reads a response's body up to `maxBytes`, and lets go of it once it fails, is cancelled or `signal` aborts. A read
 * fails with an `ApiError`, or with the signal's reason.
 */
export function guardBody(body: ReadableStream<Uint8Array>, { host, maxBytes, signal, onEnd }: BodyGuard): GuardedBody {
  const reader = body.getReader();
  let size = 0;

  function end(): void {
    signal.removeEventListener("abort", cancel);
    onEnd?.();
  }

  async function cancel(): Promise<void> {
    end();
    await reader.cancel().catch(() => {});
    // workerd pins a failed body's error, whose stack leads to this reader. While that holds the body, none is freed.
    reader.releaseLock();
  }

  signal.addEventListener("abort", cancel);
  return {
    async read() {
      try {
        const chunk = await reader.read();
        signal.throwIfAborted();
        size += chunk.value?.byteLength ?? 0;
        if (size > maxBytes) throw tooLarge(maxBytes);
        if (chunk.done) end();
        return chunk;
      } catch (error) {
        void cancel();
        signal.throwIfAborted();
        throw error instanceof ApiError ? error : brokenOff(host);
      }
    },
    cancel,
    resetCount() {
      size = 0;
    },
  };
}

export function timedOut(host: string, timeoutMs: number): ApiError {
  return new ApiError("timeout", `${host} did not answer within ${timeoutMs / 1000} seconds.`, {
    hint: "It may be starting up, overloaded or stalled. Look at its log, and try again.",
  });
}

export function tooLarge(maxBytes: number): ApiError {
  const limit =
    maxBytes < 2 ** 20 ? `${Math.round(maxBytes / 1024)} KB` : `${Number((maxBytes / 2 ** 20).toFixed(1))} MB`;
  return new ApiError("response_too_large", `The answer is over the limit of ${limit}.`, {
    hint: "Have the server send less at a time.",
  });
}

export function brokenOff(host: string): ApiError {
  return new ApiError("unreachable", `The connection to ${host} broke before the answer was complete.`, {
    hint: "The server may have crashed or restarted, or a proxy cut it off. Look at its log.",
  });
}

/** Runtimes tell the cause only in their own words, and some not at all. */
function unreachable(host: string, error: unknown): ApiError {
  const cause = error instanceof Error ? `${error.message} ${error.cause}` : "";
  if (/ENOTFOUND|EAI_AGAIN|DNS/i.test(cause)) {
    return new ApiError("unreachable", `The host name ${host} could not be found.`, { hint: "Check its spelling." });
  }
  if (/TLS|SSL|certificate/i.test(cause)) {
    return new ApiError("unreachable", `A secure connection to ${host} could not be made.`, {
      hint: "Check that it serves https on this port, with a valid certificate.",
    });
  }
  return new ApiError("unreachable", `Could not connect to ${host}, or it hung up without answering.`, {
    hint: "Check that the server is running, and that the host name and port are right.",
  });
}
