import type { TurnEvent } from "../../contract/events.ts";
import type { EventLog, LogCursor } from "./event-log.ts";
import { createPacer } from "./pacer.ts";

/**
 * A turn's start and most of its events are followed at once by a request to a model or a server, which the whole turn
 * waits for. Readers wait this long, so that the thread sends that request first.
 */
const HEAD_START_MS = 10;
const KEEP_ALIVE_MS = 15_000;
const CHUNK_CHARACTERS = 64_000;

const encoder = new TextEncoder();
const nextDeltaAt = createPacer();

/** Resolves when a turn that has just begun is worth a reader: after the head start, or sooner if its answer begins. */
export function afterHeadStart(log: EventLog): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(end, log.closing ? 0 : HEAD_START_MS);
    const unsubscribe = log.subscribe(({ type }) => (type === "delta" || log.closing) && end());
    function end(): void {
      clearTimeout(timer);
      unsubscribe();
      resolve();
    }
  });
}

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
  let wakeTimer: ReturnType<typeof setTimeout> | undefined;
  let wakeAt = Number.POSITIVE_INFINITY;
  let keepAliveTimer: ReturnType<typeof setTimeout> | undefined;
  const unsubscribe = log.subscribe(wakeFor);

  function wake(): void {
    if (wakeTimer) clearTimeout(wakeTimer);
    resolveWait?.();
    wakeTimer = resolveWait = undefined;
    wakeAt = Number.POSITIVE_INFINITY;
  }

  /**
   * Wakes a waiting read when an event is due.
   * A delta is due after the merge window, the closing event at once, and any other after `HEAD_START_MS`.
   */
  function wakeFor({ type }: TurnEvent): void {
    if (!resolveWait) return;
    const now = Date.now();
    const dueAt = log.closing ? now : type === "delta" ? mergeUntil : now + HEAD_START_MS;
    if (dueAt <= now) wake();
    else if (dueAt < wakeAt) {
      if (wakeTimer) clearTimeout(wakeTimer);
      wakeTimer = setTimeout(wake, dueAt - now);
      wakeAt = dueAt;
    }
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
    for (const timer of [wakeTimer, keepAliveTimer]) if (timer) clearTimeout(timer);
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
