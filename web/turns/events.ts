import { createParser } from "eventsource-parser";
import type { TurnEvent } from "../../workers/contract/events.ts";
import { parseJson } from "../../workers/contract/json.ts";

export interface ReceivedEvent {
  id: string | undefined;
  event: TurnEvent;
}

/** The server sends an SSE comment every 15 s, so a longer silence means that the connection has died. */
const IDLE_TIMEOUT_MS = 40_000;

/** Yields a stream's events in the batches they arrive in. It ends without error on a disconnect or an abort. */
export async function* readEventBatches(response: Response, signal: AbortSignal): AsyncGenerator<ReceivedEvent[]> {
  if (!response.body) return;
  const batch: ReceivedEvent[] = [];
  const parser = createParser({ onEvent: ({ id, data }) => batch.push({ id, event: parseJson(data) }) });
  const reader = response.body.pipeThrough(new TextDecoderStream(), { signal }).getReader();
  for (;;) {
    const idleTimer = setTimeout(() => reader.cancel(), IDLE_TIMEOUT_MS);
    const chunk = await reader.read().catch(() => undefined);
    clearTimeout(idleTimer);
    if (chunk?.value === undefined || signal.aborted) return;
    parser.feed(chunk.value);
    if (batch.length > 0) yield batch.splice(0);
  }
}
