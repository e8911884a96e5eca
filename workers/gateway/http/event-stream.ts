/** How much may wait for a client that does not read. Past it, notifications are dropped. */
const MAX_UNREAD_BYTES = 2 ** 20;
/** How much of a resumable stream is kept for a client that reconnects, besides its latest event. */
const MAX_KEPT_CHARACTERS = 256_000;
const RETRY_MS = 1000;

const encoder = new TextEncoder();

interface EventStreamOptions {
  /** A client's disconnect is noticed only when something is written to it. */
  keepAliveMs: number;
  onDisconnect(): void;
  /** Makes the stream resumable. Each event's id is then this, a slash and the event's number. */
  id?: string;
}

/** The server-sent events of one response. A resumable stream outlives its connection, and can be given another. */
export class EventStream {
  readonly #options: EventStreamOptions;
  readonly #kept: { number: number; text: string }[] = [];
  #keptCharacters = 0;
  #count = 0;
  #isEnded = false;
  #controller: ReadableStreamDefaultController<Uint8Array> | undefined;
  #keepAlive: ReturnType<typeof setInterval> | undefined;

  constructor(options: EventStreamOptions) {
    this.#options = options;
  }

  get isConnected(): boolean {
    return this.#controller !== undefined;
  }

  /** Returns a response with the events after the one numbered `after`, and those that are still to come. */
  connect(after = 0): Response {
    const { id, keepAliveMs, onDisconnect } = this.#options;
    this.#controller?.close();
    this.#release();
    const source: UnderlyingSource<Uint8Array> = {
      start: (controller) => {
        this.#controller = controller;
      },
      cancel: () => {
        if (this.#controller !== own) return;
        this.#release();
        onDisconnect();
      },
    };
    const body = new ReadableStream(source, { highWaterMark: MAX_UNREAD_BYTES, size: (chunk) => chunk.byteLength });
    const own = this.#controller;
    // An event without data gives the client an id to resume from.
    if (id) this.#write(`id: ${id}/${after}\nretry: ${RETRY_MS}\ndata: \n\n`);
    for (const { number, text } of this.#kept) if (number > after) this.#write(text);
    if (this.#isEnded) this.end();
    else this.#keepAlive = setInterval(() => this.keepAlive(), keepAliveMs);
    return new Response(body, {
      headers: {
        "content-type": "text/event-stream",
        // Compression and proxy buffers would hold events back.
        "cache-control": "no-store, no-transform",
        "x-accel-buffering": "no",
      },
    });
  }

  get isBackedUp(): boolean {
    return (this.#controller?.desiredSize ?? 1) <= 0;
  }

  keepAlive(): void {
    if (!this.isBackedUp) this.#write(": keep-alive\n\n");
  }

  send(message: object): void {
    const { id } = this.#options;
    const number = ++this.#count;
    const text = `event: message\n${id ? `id: ${id}/${number}\n` : ""}data: ${JSON.stringify(message)}\n\n`;
    this.#write(text);
    if (!id) return;
    while (this.#keptCharacters > MAX_KEPT_CHARACTERS) this.#keptCharacters -= this.#kept.shift()?.text.length ?? 0;
    this.#kept.push({ number, text });
    this.#keptCharacters += text.length;
  }

  end(): void {
    this.#isEnded = true;
    this.#controller?.close();
    this.#release();
  }

  #write(text: string): void {
    this.#controller?.enqueue(encoder.encode(text));
  }

  #release(): void {
    if (this.#keepAlive) clearInterval(this.#keepAlive);
    this.#controller = this.#keepAlive = undefined;
  }
}
