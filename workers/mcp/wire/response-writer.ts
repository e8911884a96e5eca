/** Writes the response that the SDK reads. */
export interface ResponseWriter {
  isOpen: boolean;
  acknowledge(): void;
  /** Adds an event to the response. The first event starts the response, with the session id from `headers`. */
  write(event: string, headers?: Headers): void;
}

/** Returns a response as soon as `work` writes to it. If `work` fails before that, the promise rejects. */
export function respondEarly(work: (writer: ResponseWriter) => Promise<void>): Promise<Response> {
  return new Promise((resolve, reject) => {
    let events: ReadableStreamDefaultController<Uint8Array> | undefined;
    const writer: ResponseWriter = {
      isOpen: false,
      acknowledge() {
        writer.isOpen = true;
        resolve(new Response(null, { status: 202 }));
      },
      write(event, received) {
        if (!writer.isOpen) {
          writer.isOpen = true;
          const sessionId = received?.get("mcp-session-id");
          const headers = { "content-type": "text/event-stream", ...(sessionId && { "mcp-session-id": sessionId }) };
          const body = new ReadableStream<Uint8Array>({
            start(controller) {
              events = controller;
            },
            cancel() {
              events = undefined;
            },
          });
          resolve(new Response(body, { headers }));
        }
        events?.enqueue(new TextEncoder().encode(`${event}\n\n`));
      },
    };
    work(writer)
      .then(writer.acknowledge, reject)
      .finally(() => events?.close());
  });
}
