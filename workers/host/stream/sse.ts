import type { TurnEvent } from "../../contract/events.ts";
import type { EventLog, LogCursor } from "./event-log.ts";
import { createPacer } from "./pacer.ts";

const KEEP_ALIVE_MS = 15_000;
const CHUNK_CHARACTERS = 64_000;

const encoder = new TextEncoder();
const nextDeltaAt = createPacer();

/** Streams the events after `cursor`, through the closing event. It answers 204 if the reader already has them all. */
export function eventResponse(log: EventLog, cursor: LogCursor): Response {
  if (log.closing && log.after(cursor).next().done) return new Response(null, { status: 204 });
  return new Response(new ReadableStream(eventSource(log, cursor), { highWaterMark: 0 }), {
    headers: {
      "content-type": "text/event-stream; charset=utf-8",
      // Compression and proxy buffers would hold events back.
      "cache-control": "no-store, no-transform",
      "x-accel-buffering": "no",
    },
  });
}

/** Reads the log only when the reader asks for more, so nothing queues up behind a slow one. */
function eventSource(log: EventLog, start: LogCursor): UnderlyingSource<Uint8Array> {
  let cursor = start;
  let mergeUntil = 0;
  /** This is set while a read waits for something to send. */
  let resolveWait: (() => void) | undefined;
  let mergeTimer: ReturnType<typeof setTimeout> | undefined;
  let keepAliveTimer: ReturnType<typeof setTimeout> | undefined;
  const unsubscribe = log.subscribe(wakeFor);

  function wake(): void {
    if (mergeTimer) clearTimeout(mergeTimer);
    resolveWait?.();
    mergeTimer = resolveWait = undefined;
  }

  /** Wakes a waiting read. A delta waits until the merge window has passed, and any other event wakes it at once. */
  function wakeFor({ type }: TurnEvent): void {
    if (!resolveWait || (mergeTimer && type === "delta")) return;
    const ms = type === "delta" ? mergeUntil - Date.now() : 0;
    if (ms > 0) mergeTimer = setTimeout(wake, ms);
    else wake();
  }

  function waitForEvents(unsent: TurnEvent | undefined): Promise<void> {
    // The keep-alive timer is left running from one wait to the next, so that a delta costs no new timer.
    keepAliveTimer ??= setTimeout(() => {
      keepAliveTimer = undefined;
      wake();
    }, KEEP_ALIVE_MS);
    return new Promise((resolve) => {
      resolveWait = resolve;
      if (unsent) wakeFor(unsent);
    });
  }

  function release(): void {
    unsubscribe();
    for (const timer of [mergeTimer, keepAliveTimer]) if (timer) clearTimeout(timer);
  }

  return {
    start: (controller) => controller.enqueue(encoder.encode(": open\n\n")),
    async pull(controller) {
      const [first, second] = log.after(cursor);
      if (!second) await waitForEvents(first?.event);
      let text = "";
      let last: TurnEvent | undefined;
      for (const next of log.after(cursor)) {
        ({ cursor, event: last } = next);
        text += `id: ${log.idOf(cursor)}\nevent: ${last.type}\ndata: ${JSON.stringify(last)}\n\n`;
        if (text.length > CHUNK_CHARACTERS) break;
      }
      controller.enqueue(encoder.encode(text || ": waiting\n\n"));
      if (last?.type === "delta") mergeUntil = nextDeltaAt(Date.now());
      if (!last || last !== log.closing) return;
      release();
      controller.close();
    },
    cancel: release,
  };
}
