import { LIMITS } from "../../contract/limits.ts";
import { type GuardedBody, guardBody, USER_AGENT } from "../../platform/fetch.ts";
import { createMask, type Mask } from "../../platform/mask.ts";
import { followRedirects } from "../../platform/redirects.ts";
import { unlessAborted, valueWithin } from "../../platform/waits.ts";
import type { Endpoint } from "../types.ts";
import { type Recorder, startRecording } from "./recorder.ts";

export interface ExchangeRequest {
  label: string;
  method: string;
  url?: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
  maxBytes?: number;
}

export interface ExchangeResponse extends Pick<Recorder, "record" | "report">, Pick<GuardedBody, "resetCount"> {
  status: number;
  ok: boolean;
  headers: Headers;
  /** The final URL, after redirects. */
  url: string;
  mask: Mask;
  /** Reads the next piece of the body, or null at its end. */
  read(): Promise<string | null>;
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
  const recorder = startRecording(endpoint, { label, body, mask });
  let url = outgoing.url ?? endpoint.url;
  let reader: GuardedBody | undefined;
  const cancelBody = () => void reader?.cancel();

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
        const request = new Request(url, { ...init, headers });
        recorder.sent(request);
        return unlessAborted(endpoint.fetch(request), signal);
      },
      { holdsNoSecret: true },
    );
    recorder.received(response);
    if (response.body) reader = guardBody(response.body, { host: serverUrl.host, maxBytes, signal });

    const decoder = new TextDecoder();
    let ended = false;
    const read = async () => {
      const chunk = await reader?.read();
      ended = !chunk?.value;
      if (!chunk?.value) return null;
      const text = decoder.decode(chunk.value, { stream: true });
      recorder.record(text);
      return text;
    };
    const resetCount = () => reader?.resetCount();

    const { status, ok, headers } = response;
    const { record, report } = recorder;
    const value = await use({ status, ok, headers, url, mask, read, resetCount, record, report });
    report();
    if (reader && !ended) void valueWithin(LINGER_MS, reader.read()).then(cancelBody);
    return value;
  } catch (error) {
    cancelBody();
    recorder.report(signal.aborted ? signal.reason : error);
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
