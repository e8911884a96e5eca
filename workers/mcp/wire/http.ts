import { addParameters, encodeValue, MASK, removeParameters } from "../../contract/credentials/url-keys.ts";
import { LIMITS } from "../../contract/limits.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { ApiError, apiError } from "../../platform/errors.ts";
import { type GuardedBody, guardBody, USER_AGENT } from "../../platform/outbound/fetch.ts";
import { followRedirects } from "../../platform/outbound/redirects.ts";
import { createMask, type Mask, maskExplanation, maskHeaders, secretsInUrl } from "../../platform/secrets/mask.ts";
import { truncate } from "../../platform/text.ts";
import { unlessAborted, valueWithin } from "../../platform/waits.ts";
import type { Endpoint } from "../types.ts";
import type { CookieJar } from "./cookies.ts";
import { LARGE_RESPONSE_BYTES, takePlace } from "./large-responses.ts";

const TRACED_CHARACTERS = 64_000;
/** How many characters are kept beyond those traced, so that a secret that spans the cut is still masked whole. */
const MASK_MARGIN = 32_000;

export interface ExchangeRequest {
  label: string;
  method: string;
  url?: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
  maxBytes?: number;
  /** The cookies of the session that the request belongs to. */
  cookies?: CookieJar;
}

export interface ExchangeResponse extends Pick<GuardedBody, "resetCount"> {
  status: number;
  ok: boolean;
  headers: Headers;
  /** The final URL, after redirects, without the endpoint's `parameters`. */
  url: string;
  /** Whether a 303 turned the request into a GET. This is then the response to that GET. */
  followsSeeOther: boolean;
  mask: Mask;
  /** Reads the next piece of the body, or null at its end. */
  read(): Promise<string | null>;
  /** Adds to the traced body of the response. */
  record(text: string): void;
  /** Hands the exchange to `onExchange` now, and not when it ends. */
  report(): void;
}

/**
 * How long to wait for a response's last bytes once it has been handled. Cancelling the body would close the kept-alive
 * connection.
 */
const LINGER_MS = 50;

/**
 * Sends one HTTP request and passes its response to `use`. It adds the credentials, follows redirects, limits the size
 * of the body, and traces the exchange.
 */
export async function runExchange<T>(
  endpoint: Endpoint,
  outgoing: ExchangeRequest,
  use: (response: ExchangeResponse) => Promise<T>,
): Promise<T> {
  const { label, method, body = null, signal, cookies, maxBytes = LIMITS.resultBytes } = outgoing;
  const serverUrl = new URL(endpoint.url);
  const maskKey = createMask(secretsOf(endpoint));
  const mask: Mask = cookies ? (text) => cookies.mask(maskKey(text)) : maskKey;
  const started = Date.now();
  let { onExchange } = endpoint;
  let url = outgoing.url ?? endpoint.url;
  let request: Request | undefined;
  // Keeping the response itself would keep its body in memory: see `guardBody`.
  let received: { status: number; headers: Headers; body: string } | undefined;
  let reader: GuardedBody | undefined;
  // Handshakes and lists have lower limits, and too little time to wait.
  const mayBeLarge = maxBytes >= LIMITS.resultBytes;
  let bytesRead = 0;
  let leavePlace: (() => void) | undefined;
  const cancelBody = () => void reader?.cancel();

  function record(text: string): void {
    if (onExchange && received && received.body.length <= TRACED_CHARACTERS + MASK_MARGIN) received.body += text;
  }

  function report(error?: unknown): void {
    if (!onExchange || !request) return;
    const traced = (headers: Headers, text: string) => ({
      headers: maskHeaders(headers, mask, Object.keys(endpoint.headers ?? {})),
      body: maskAndTruncate(text, mask),
    });
    // A `ResponseError` needs no note, because the traced response shows it.
    const note =
      error instanceof ApiError
        ? maskExplanation(error.explanation, mask)
        : received
          ? undefined
          : explain("exchange_cancelled");
    onExchange({
      label,
      startedAt: new Date(started).toISOString(),
      durationMs: Date.now() - started,
      request: {
        method: request.method,
        url: mask(addKey(endpoint, url, () => MASK)),
        ...traced(request.headers, body ?? ""),
      },
      response: received ? { status: received.status, ...traced(received.headers, received.body) } : null,
      ...(note && { error: note.message, reason: note.reason, values: note.values }),
    });
    onExchange = undefined;
  }

  try {
    signal.throwIfAborted();
    const first = { url, method, body, signal, headers: new Headers(outgoing.headers) };
    const response = await followRedirects(
      first,
      async ({ url: next, ...init }) => {
        url = removeKey(endpoint, next);
        const headers = new Headers({ "user-agent": USER_AGENT });
        const isOwnOrigin = new URL(url).origin === serverUrl.origin;
        const secrets = isOwnOrigin ? Object.entries(endpoint.headers ?? {}) : [];
        for (const [name, value] of [...secrets, ...init.headers]) headers.set(name, value);
        if (isOwnOrigin) cookies?.addTo(headers);
        request = new Request(addKey(endpoint, url, encodeValue), { ...init, headers });
        const hop = await unlessAborted(endpoint.fetch(request), signal);
        if (isOwnOrigin) cookies?.receive(hop.headers);
        return hop;
      },
      { holdsNoSecret: true },
    );
    const { status, ok, headers } = response;
    received = { status, headers, body: "" };
    if (response.body) reader = guardBody(response.body, { host: serverUrl.host, maxBytes, signal });

    const decoder = new TextDecoder();
    let ended = false;
    const read = async () => {
      if (mayBeLarge && bytesRead > LARGE_RESPONSE_BYTES) leavePlace ??= await takePlace(signal);
      const chunk = await reader?.read();
      ended = !chunk?.value;
      if (!chunk?.value) return null;
      bytesRead += chunk.value.length;
      const text = decoder.decode(chunk.value, { stream: true });
      record(text);
      return text;
    };
    const resetCount = () => {
      reader?.resetCount();
      leavePlace?.();
      [bytesRead, leavePlace] = [0, undefined];
    };

    const followsSeeOther = request?.method !== method;
    const value = await use({ status, ok, headers, url, followsSeeOther, mask, read, resetCount, record, report });
    report();
    if (reader && !ended) void valueWithin(LINGER_MS, reader.read()).then(cancelBody);
    return value;
  } catch (error) {
    cancelBody();
    report(signal.aborted ? signal.reason : error);
    throw error;
  } finally {
    leavePlace?.();
  }
}

/** Lists all that must be masked in what an endpoint's server sends. */
export function secretsOf({ url, headers = {}, parameters = {} }: Endpoint): string[] {
  return [...Object.values(headers), ...Object.values(parameters), ...secretsInUrl(url)];
}

/** Adds the endpoint's secret parameters to a URL on its own origin. `write` gives what stands for each value. */
function addKey({ url: own, parameters = {} }: Endpoint, url: string, write: (value: string) => string): string {
  if (new URL(url).origin !== new URL(own).origin) return url;
  return addParameters(url.replace(/#.*/s, ""), Object.keys(parameters), (name) => write(parameters[name] ?? ""));
}

/**
 * Removes the endpoint's secret parameters from a URL that its server has named. A redirect often repeats the query,
 * and would so hand the key to another site.
 */
function removeKey({ url: own, parameters = {} }: Endpoint, url: string): string {
  const bare = removeParameters(url.replace(/#.*/s, ""), ({ name, value }) => parameters[name] === value);
  const { origin } = new URL(bare);
  if (origin === new URL(own).origin) return bare;
  const mask = createMask(Object.values(parameters));
  const clean = removeParameters(bare, ({ value }) => mask(value) !== value);
  if (mask(clean) === clean) return clean;
  throw apiError("redirect_holds_key", { origin });
}

/** Reads the body as text, and stops early once that is longer than `enough`. */
export async function readText(response: ExchangeResponse, enough = Number.POSITIVE_INFINITY): Promise<string> {
  let text = "";
  while (text.length <= enough) {
    const piece = await response.read();
    if (piece === null) break;
    text += piece;
  }
  return text;
}

export async function* readLines(response: ExchangeResponse): AsyncGenerator<string> {
  let unfinished = "";
  for (let piece = await response.read(); piece !== null; piece = await response.read()) {
    const [first = "", ...others] = piece.split("\n");
    const lines = [unfinished + first, ...others];
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
  yield unfinished;
}

export function hasContentType(response: Pick<ExchangeResponse, "headers">, mediaType: string): boolean {
  return response.headers.get("content-type")?.toLowerCase().includes(mediaType) ?? false;
}

function maskAndTruncate(text: string, mask: Mask): string {
  if (text.length <= TRACED_CHARACTERS + MASK_MARGIN) return mask(text);
  const masked = mask(truncate(text, TRACED_CHARACTERS + MASK_MARGIN));
  return `${truncate(masked, Math.max(0, masked.length - MASK_MARGIN))}\n[The rest is not in the trace.]`;
}
