import { LIMITS } from "../../contract/limits.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { ApiError } from "../../platform/errors.ts";
import { type GuardedBody, guardBody, USER_AGENT } from "../../platform/outbound/fetch.ts";
import { followRedirects } from "../../platform/outbound/redirects.ts";
import { createMask, type Mask, maskExplanation, maskHeaders } from "../../platform/secrets/mask.ts";
import { truncate } from "../../platform/text.ts";
import { unlessAborted, valueWithin } from "../../platform/waits.ts";
import type { Endpoint } from "../types.ts";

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
}

export interface ExchangeResponse extends Pick<GuardedBody, "resetCount"> {
  status: number;
  ok: boolean;
  headers: Headers;
  /** The final URL, after redirects. */
  url: string;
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
  const { label, method, body = null, signal, maxBytes = LIMITS.resultBytes } = outgoing;
  const serverUrl = new URL(endpoint.url);
  const mask = createMask(Object.values(endpoint.headers ?? {}));
  const started = Date.now();
  let { onExchange } = endpoint;
  let url = outgoing.url ?? endpoint.url;
  let request: Request | undefined;
  // Keeping the response itself would keep its body in memory: see `guardBody`.
  let received: { status: number; headers: Headers; body: string } | undefined;
  let reader: GuardedBody | undefined;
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
      request: { method: request.method, url: mask(request.url), ...traced(request.headers, body ?? "") },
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
      ({ url: next, ...init }) => {
        url = next;
        const headers = new Headers({ "user-agent": USER_AGENT });
        const secrets = new URL(url).origin === serverUrl.origin ? Object.entries(endpoint.headers ?? {}) : [];
        for (const [name, value] of [...secrets, ...init.headers]) headers.set(name, value);
        request = new Request(url, { ...init, headers });
        return unlessAborted(endpoint.fetch(request), signal);
      },
      { holdsNoSecret: true },
    );
    const { status, ok, headers } = response;
    received = { status, headers, body: "" };
    if (response.body) reader = guardBody(response.body, { host: serverUrl.host, maxBytes, signal });

    const decoder = new TextDecoder();
    let ended = false;
    const read = async () => {
      const chunk = await reader?.read();
      ended = !chunk?.value;
      if (!chunk?.value) return null;
      const text = decoder.decode(chunk.value, { stream: true });
      record(text);
      return text;
    };
    const resetCount = () => reader?.resetCount();

    const value = await use({ status, ok, headers, url, mask, read, resetCount, record, report });
    report();
    if (reader && !ended) void valueWithin(LINGER_MS, reader.read()).then(cancelBody);
    return value;
  } catch (error) {
    cancelBody();
    report(signal.aborted ? signal.reason : error);
    throw error;
  }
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

export function hasContentType(response: Pick<ExchangeResponse, "headers">, mediaType: string): boolean {
  return response.headers.get("content-type")?.toLowerCase().includes(mediaType) ?? false;
}

function maskAndTruncate(text: string, mask: Mask): string {
  if (text.length <= TRACED_CHARACTERS + MASK_MARGIN) return mask(text);
  const masked = mask(truncate(text, TRACED_CHARACTERS + MASK_MARGIN));
  return `${truncate(masked, Math.max(0, masked.length - MASK_MARGIN))}\n[The rest is not in the trace.]`;
}
