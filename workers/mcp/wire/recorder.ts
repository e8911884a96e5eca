import type { Exchange } from "../../contract/trace.ts";
import { ApiError } from "../../platform/errors.ts";
import { type Mask, maskHeaders } from "../../platform/mask.ts";
import { cut } from "../../platform/text.ts";
import type { Endpoint } from "../types.ts";

const TRACED_CHARACTERS = 64_000;
/** Kept beyond what is shown, so that a secret across the cut is masked whole. */
const MARGIN = 32_000;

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
  let answer = "";
  let open = onExchange !== undefined;

  function shown(text: string): string {
    if (text.length <= TRACED_CHARACTERS + MARGIN) return mask(text);
    const masked = mask(cut(text, TRACED_CHARACTERS + MARGIN));
    return `${cut(masked, Math.max(0, masked.length - MARGIN))}\n[The rest is not in the trace.]`;
  }

  function describe({ method, url, headers }: Request): Exchange {
    const names = Object.keys(secrets);
    return {
      label,
      startedAt: new Date(started).toISOString(),
      durationMs: Date.now() - started,
      request: { method, url: mask(url), headers: maskHeaders(headers, mask, names), body: shown(body ?? "") },
      response: response
        ? { status: response.status, headers: maskHeaders(response.headers, mask, names), body: shown(answer) }
        : null,
    };
  }

  return {
    sent(latest) {
      request = latest;
    },
    received({ status, headers }) {
      // Not the response itself, which would hold its body: see `guardBody`.
      response = { status, headers };
    },
    record(text) {
      if (open && answer.length <= TRACED_CHARACTERS + MARGIN) answer += text;
    },
    report(error) {
      if (!open || !request) return;
      open = false;
      // A refusal needs no note: the response shows it.
      const note = error instanceof ApiError ? mask(error.message) : response ? undefined : "Cancelled.";
      onExchange?.({ ...describe(request), ...(note && { error: note }) });
    },
  };
}
