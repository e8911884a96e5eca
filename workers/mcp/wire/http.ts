import { LIMITS } from "../../contract/limits.ts";
import { type GuardedBody, guardBody, USER_AGENT } from "../../platform/fetch.ts";
import { createMask, type Mask } from "../../platform/mask.ts";
import { followRedirects } from "../../platform/redirects.ts";
import { unlessAborted, within } from "../../platform/waits.ts";
import type { Endpoint } from "../types.ts";
import { type Recorder, startRecording } from "./recorder.ts";

export interface Sending {
  label: string;
  method: string;
  url?: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
  maxBytes?: number;
}

export interface Reply extends Pick<Recorder, "record" | "report">, Pick<GuardedBody, "resetCount"> {
  status: number;
  ok: boolean;
  headers: Headers;
  /** Where the redirects ended. */
  url: string;
  mask: Mask;
  /** The next piece of the body, or null at its end. */
  read(): Promise<string | null>;
}

/** Time for a response's last bytes to arrive after its answer. Cutting them off would cost the kept-alive connection. */
const LINGER_MS = 50;

/** One HTTP exchange with a server: credentials added, redirects followed, the body bounded and all of it traced. */
export async function exchange<T>(endpoint: Endpoint, sending: Sending, use: (reply: Reply) => Promise<T>): Promise<T> {
  const { label, method, body = null, signal, maxBytes = LIMITS.resultBytes } = sending;
  const home = new URL(endpoint.url);
  const mask = createMask(Object.values(endpoint.headers ?? {}));
  const recorder = startRecording(endpoint, { label, body, mask });
  let url = sending.url ?? endpoint.url;
  let reader: GuardedBody | undefined;
  const hangUp = () => void reader?.cancel();

  try {
    signal.throwIfAborted();
    const first = { url, method, body, signal, headers: new Headers(sending.headers) };
    const response = await followRedirects(
      first,
      ({ url: next, ...init }) => {
        url = next;
        const headers = new Headers({ "user-agent": USER_AGENT });
        const secrets = new URL(url).origin === home.origin ? Object.entries(endpoint.headers ?? {}) : [];
        for (const [name, value] of [...secrets, ...init.headers]) headers.set(name, value);
        const request = new Request(url, { ...init, headers });
        recorder.sent(request);
        return unlessAborted(endpoint.fetch(request), signal);
      },
      { holdsNoSecret: true },
    );
    recorder.received(response);
    if (response.body) reader = guardBody(response.body, { host: home.host, maxBytes, signal });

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
    if (reader && !ended) void within(LINGER_MS, reader.read()).then(hangUp);
    return value;
  } catch (error) {
    hangUp();
    recorder.report(signal.aborted ? signal.reason : error);
    throw error;
  }
}

/** The body, or its start once that is longer than `enough`. */
export async function readText(reply: Reply, enough = Number.POSITIVE_INFINITY): Promise<string> {
  let text = "";
  while (text.length <= enough) {
    const piece = await reply.read();
    if (piece === null) break;
    text += piece;
  }
  return text;
}

export function hasType(reply: Pick<Reply, "headers">, mediaType: string): boolean {
  return reply.headers.get("content-type")?.toLowerCase().includes(mediaType) ?? false;
}
