import type { Problem } from "../contract/errors.ts";
import { LIMITS } from "../contract/limits.ts";
import { filterMcpHeaders, type ResponseFrame } from "../contract/link.ts";
import { explain } from "../contract/reasons/explain.ts";

/**
 * The most bytes of one response. A WebSocket has no back-pressure, so the Durable Object buffers whatever is unread.
 * The reader has a lower limit of its own, which normally applies first.
 */
const MAX_BYTES = 2 * LIMITS.resultBytes;
/** This deadline ends a request whose sender died without cancelling it, which would keep the Durable Object awake. */
const MAX_MS = LIMITS.callMs + 60_000;
const NULL_BODY_STATUSES = [204, 205, 304];

const encoder = new TextEncoder();

/** The response to one relayed request, which is assembled from its frames as they arrive. */
export interface PendingResponse {
  /** This resolves to a problem if the request fails before the `head` frame. A later failure errors the body. */
  response: Promise<Response | Problem>;
  receive(frame: ResponseFrame): void;
  fail(problem: Problem): void;
}

/** `onFinish` is called when no more frames are wanted. Its `early` is true if the CLI may still be sending. */
export function createPendingResponse(onFinish: (early: boolean) => void): PendingResponse {
  const { promise: response, resolve } = Promise.withResolvers<Response | Problem>();
  let body: ReadableByteStreamController | undefined;
  let size = 0;
  const stream = new ReadableStream({
    type: "bytes",
    start(controller) {
      body = controller;
    },
    cancel: () => finish(true),
  });
  const deadline = setTimeout(() => fail(explain("linked_server_slow")), MAX_MS);

  function finish(early: boolean): void {
    clearTimeout(deadline);
    onFinish(early);
  }

  function fail(problem: Problem): void {
    resolve(problem);
    body?.error(new Error(problem.message));
    finish(true);
  }

  function receive(frame: ResponseFrame): void {
    switch (frame.type) {
      case "head": {
        const { status, headers } = frame;
        resolve(
          new Response(NULL_BODY_STATUSES.includes(status) ? null : stream, {
            status,
            headers: filterMcpHeaders(headers),
          }),
        );
        return;
      }
      case "chunk": {
        const bytes = encoder.encode(frame.text);
        size += bytes.byteLength;
        if (size > MAX_BYTES) {
          fail(explain("linked_answer_too_large"));
        } else if (bytes.byteLength > 0) body?.enqueue(bytes);
        return;
      }
      case "end":
        resolve(explain("link_answer_missing"));
        body?.close();
        finish(false);
        return;
      case "failure":
        fail({
          code: frame.code,
          reason: frame.reason ?? "linked_server_failed",
          message: frame.message,
          hint: frame.hint,
        });
    }
  }

  return { response, receive, fail };
}
