import type { Exchange } from "../../contract/trace.ts";
import { ApiError } from "../../platform/errors.ts";
import { type Mask, maskHeaders } from "../../platform/mask.ts";
import { truncate } from "../../platform/text.ts";
import type { Endpoint } from "../types.ts";

const TRACED_CHARACTERS = 64_000;
/** How many characters are kept beyond those traced, so that a secret that spans the cut is still masked whole. */
const MASK_MARGIN = 32_000;

/** Collects one HTTP request and its response for the trace, with secrets masked. */
export interface Recorder {
  sent(request: Request): void;
  received(response: Response): void;
  /** Adds to the traced body of the response. */
  record(text: string): void;
  /** Hands the exchange to `onExchange`. Only the first call counts. */
  report(error?: unknown): void;
}

export function startRecording(
  { onExchange, headers: secrets = {} }: Endpoint,
  { label, body, mask }: { label: string; body: string | null; mask: Mask },
): Recorder {
  const started = Date.now();
  let request: Request | undefined;
  let response: Pick<Response, "status" | "headers"> | undefined;
  let responseBody = "";
  let open = onExchange !== undefined;

  function maskAndTruncate(text: string): string {
    if (text.length <= TRACED_CHARACTERS + MASK_MARGIN) return mask(text);
    const masked = mask(truncate(text, TRACED_CHARACTERS + MASK_MARGIN));
    return `${truncate(masked, Math.max(0, masked.length - MASK_MARGIN))}\n[The rest is not in the trace.]`;
  }

  function describe({ method, url, headers }: Request): Exchange {
    const names = Object.keys(secrets);
    return {
      label,
      startedAt: new Date(started).toISOString(),
      durationMs: Date.now() - started,
      request: {
        method,
        url: mask(url),
        headers: maskHeaders(headers, mask, names),
        body: maskAndTruncate(body ?? ""),
      },
      response: response
        ? {
            status: response.status,
            headers: maskHeaders(response.headers, mask, names),
            body: maskAndTruncate(responseBody),
          }
        : null,
    };
  }

  return {
    sent(latest) {
      request = latest;
    },
    received({ status, headers }) {
      // Keeping the response itself would keep its body in memory: see `guardBody`.
      response = { status, headers };
    },
    record(text) {
      if (open && responseBody.length <= TRACED_CHARACTERS + MASK_MARGIN) responseBody += text;
    },
    report(error) {
      if (!open || !request) return;
      open = false;
      // A `ResponseError` needs no note, because the traced response shows it.
      const note = error instanceof ApiError ? mask(error.message) : response ? undefined : "Cancelled.";
      onExchange?.({ ...describe(request), ...(note && { error: note }) });
    },
  };
}
