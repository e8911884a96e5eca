import { explain } from "../../contract/reasons/explain.ts";
import { rpcFailure } from "../relay/errors.ts";
import type { EventStream } from "./event-stream.ts";
import type { Reply } from "./reply.ts";

/** How many finished responses are kept for clients that lost their connection. They last until the object is evicted. */
const MAX_UNDELIVERED = 4;

/** The responses that a 2025 client can take up again with `Last-Event-ID`, because losing a connection cancels nothing. */
export class ResumableStreams {
  readonly #streams = new Map<string, EventStream>();
  readonly #undelivered: string[] = [];

  /** Keeps a reply's stream while its requests run, and afterwards if its client was away when they ended. */
  keep(key: string, reply: Reply, answering: Promise<unknown>): void {
    this.#streams.set(key, reply.stream);
    void answering.then(() => {
      const isAway = reply.left.aborted && !reply.stream.isConnected;
      if (isAway) this.#undelivered.push(key);
      else this.#streams.delete(key);
      for (const oldest of this.#undelivered.splice(0, this.#undelivered.length - MAX_UNDELIVERED))
        this.#streams.delete(oldest);
    });
  }

  /** `lastEvent` is a stream's key, a slash, and the number of the last event that the client has. */
  resume(lastEvent: string): Response {
    const [key = "", number] = lastEvent.split("/");
    const stream = this.#streams.get(key);
    if (!stream) throw rpcFailure("invalidRequest", explain("gateway_stream_unknown"), { status: 400 });
    return stream.connect(Number(number) || 0);
  }
}
