import type { JsonObject } from "../../contract/common.ts";
import { EventStream } from "./event-stream.ts";

/** A JSON-RPC response, and the HTTP status that it goes under if nothing has been sent before it. */
export interface FinalMessage {
  message: JsonObject;
  status: number;
}

interface ReplyOptions {
  /** Aborts when the client disconnects before the response has begun. */
  signal: AbortSignal;
  /** With `never` the client gets plain JSON, and no message but the final ones. */
  streams: "never" | "ifNeeded" | "always";
  /** How long the response's status is kept open for a server's error. After that the event stream begins. */
  statusWaitMs?: number;
  isBatch?: boolean;
  keepAliveMs?: number;
  /** Makes the event stream resumable under this id. */
  streamId?: string;
}

/** The HTTP response to one POST or GET. It becomes an event stream when something must be sent before its end. */
export class Reply {
  readonly response: Promise<Response>;
  readonly stream: EventStream;
  /** Aborts when the client disconnects. */
  readonly left: AbortSignal;
  readonly #options: ReplyOptions;
  readonly #begun = Promise.withResolvers<Response>();
  readonly #statusTimer: ReturnType<typeof setTimeout> | undefined;
  #state: "waiting" | "streaming" | "ended" = "waiting";

  constructor(options: ReplyOptions) {
    const { signal, streams, statusWaitMs = 0, keepAliveMs = 1000, streamId } = options;
    const disconnected = new AbortController();
    this.#options = options;
    this.response = this.#begun.promise;
    this.left = AbortSignal.any([signal, disconnected.signal]);
    this.stream = new EventStream({ keepAliveMs, id: streamId, onDisconnect: () => disconnected.abort() });
    if (streams !== "never") this.#statusTimer = setTimeout(() => this.open(), statusWaitMs);
  }

  /** Begins the event stream now. */
  open(): void {
    if (this.#state !== "waiting") return;
    this.#beginStream();
    this.stream.keepAlive();
  }

  /** Sends a notification or a request. Returns false if it cannot reach the client. */
  send(message: JsonObject): boolean {
    if (this.#options.streams === "never" || this.#state === "ended" || this.stream.isBackedUp) return false;
    if (this.#state === "waiting") this.#beginStream();
    this.stream.send({ jsonrpc: "2.0", ...message });
    return true;
  }

  /** Ends the response. A request that was cancelled has no final message. */
  end(finals: FinalMessage[]): void {
    if (this.#state === "ended") return;
    const { streams, isBatch } = this.#options;
    const status = isBatch ? 200 : (finals[0]?.status ?? 200);
    const messages = finals.map(({ message }) => ({ jsonrpc: "2.0", ...message }));
    if (this.#state === "streaming") for (const message of messages) this.stream.send(message);
    else if (streams === "always" && status === 200) this.#begin(this.stream.whole(messages));
    else if (messages.length === 0) this.#begin(new Response(null, { status: 202 }));
    else this.#begin(Response.json(isBatch ? messages : messages[0], { status }));
    this.stream.end();
    this.#state = "ended";
  }

  #beginStream(): void {
    this.#state = "streaming";
    this.#begin(this.stream.connect());
  }

  #begin(response: Response): void {
    if (this.#statusTimer) clearTimeout(this.#statusTimer);
    this.#begun.resolve(response);
  }
}
