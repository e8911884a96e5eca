import type { Usage } from "../../contract/chat/records.ts";
import type { Exchange } from "../../contract/chat/trace.ts";
import type { Explanation } from "../../contract/reasons/explain.ts";
import type { Fetch } from "../../platform/outbound/fetch.ts";
import { type Mask, maskHeaders } from "../../platform/secrets/mask.ts";
import { accountHeadersOf, createAccountMask } from "./account-mask.ts";
import { ProviderResponseError } from "./failures.ts";

const MAX_ERROR_BODY_CHARACTERS = 64 * 1024;

interface ModelTraceOptions {
  label: string;
  mask: Mask;
  /** The base64 data of the images in the request. */
  images: string[];
}

interface ModelRequestTrace {
  fetch: Fetch;
  /** Returns the masked exchange for the trace, or null if no request was made. */
  exchange(outcome: {
    responseBody: string;
    usage: Usage | null;
    finishReason?: string;
    error?: Explanation;
  }): Exchange | null;
}

/**
 * Wraps `send` for one attempt. The new `fetch` records the request and the response, and rejects on an error status.
 */
export function traceModelRequest(send: Fetch, { label, mask, images }: ModelTraceOptions): ModelRequestTrace {
  const startedAt = Date.now();
  let sent: { url: string; init: RequestInit } | undefined;
  let received: Response | undefined;
  let errorBody: string | undefined;

  return {
    async fetch(url, init = {}) {
      sent = { url: String(url), init };
      received = await send(url, init);
      if (received.ok && !received.headers.get("content-type")?.includes("text/html")) return received;
      errorBody = await readErrorBody(received);
      throw new ProviderResponseError(received, errorBody);
    },
    exchange({ responseBody, usage, finishReason, error }) {
      if (!sent) return null;
      const maskAccount = createAccountMask(mask, received?.headers);
      const body = images.reduce(
        (text, data) => text.replace(`${data}"`, `[${data.length} characters of base64]"`),
        String(sent.init.body),
      );
      return {
        label,
        startedAt: new Date(startedAt).toISOString(),
        durationMs: Date.now() - startedAt,
        request: {
          method: "POST",
          // A base URL may carry a key in its query.
          url: maskAccount(sent.url.replace(/\?.*/, "")),
          headers: maskHeaders(new Headers(sent.init.headers), mask),
          body: mask(body),
        },
        response: received
          ? {
              status: received.status,
              headers: maskHeaders(received.headers, mask, accountHeadersOf(received.headers)),
              body: errorBody === undefined ? mask(responseBody) : maskAccount(errorBody),
            }
          : null,
        ...(error && { error: error.message, reason: error.reason, values: error.values }),
        finishReason: finishReason && mask(finishReason),
        usage,
      };
    },
  };
}

async function readErrorBody({ body }: Response): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const bytes of body ?? []) {
    text += decoder.decode(bytes, { stream: true });
    if (text.length > MAX_ERROR_BODY_CHARACTERS) break;
  }
  return text;
}
