/** How much may wait for a client that does not read. Past it, notifications are dropped. */
const MAX_UNREAD_BYTES = 2 ** 20;
/** How much of a resumable stream is kept for a client that reconnects, besides its latest event. */
const MAX_KEPT_CHARACTERS = 256_000;
const RETRY_MS = 1000;

const HEADERS = {
  "content-type": "text/event-stream",
  // Compression and proxy buffers would hold events back.
  "cache-control": "no-store, no-transform",
  "x-accel-buffering": "no",
};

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
    const { keepAliveMs, onDisconnect } = this.#options;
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
    if (this.#options.id) this.#write(this.#primingEvent(after));
    for (const { number, text } of this.#kept) if (number > after) this.#write(text);
    if (this.#isEnded) this.end();
    else this.#keepAlive = setInterval(() => this.keepAlive(), keepAliveMs);
    return new Response(body, { headers: HEADERS });
  }

  /** Returns the response of a stream that has only these messages. A body of one piece is quicker to pass on. */
  whole(messages: object[]): Response {
    const events = messages.map((message, index) => this.#messageEvent(message, index + 1));
    return new Response(this.#primingEvent(0) + events.join(""), { headers: HEADERS });
  }

  get isBackedUp(): boolean {
    return (this.#controller?.desiredSize ?? 1) <= 0;
  }

  keepAlive(): void {
    if (!this.isBackedUp) this.#write(": keep-alive\n\n");
  }

  send(message: object): void {
    const number = ++this.#count;
    const text = this.#messageEvent(message, number);
    this.#write(text);
    if (!this.#options.id) return;
    while (this.#keptCharacters > MAX_KEPT_CHARACTERS) this.#keptCharacters -= this.#kept.shift()?.text.length ?? 0;
    this.#kept.push({ number, text });
    this.#keptCharacters += text.length;
  }

  end(): void {
    this.#isEnded = true;
    this.#controller?.close();
    this.#release();
  }

  /** An event without data gives the client of a resumable stream an id to resume from. */
  #primingEvent(after: number): string {
    const { id } = this.#options;
    return id ? `id: ${id}/${after}\nretry: ${RETRY_MS}\ndata: \n\n` : "";
  }

  #messageEvent(message: object, number: number): string {
    const { id } = this.#options;
    return `event: message\n${id ? `id: ${id}/${number}\n` : ""}data: ${JSON.stringify(message)}\n\n`;
  }

  #write(text: string): void {
    this.#controller?.enqueue(encoder.encode(text));
  }

  #release(): void {
    if (this.#keepAlive) clearInterval(this.#keepAlive);
    this.#controller = this.#keepAlive = undefined;
  }
}
