/** A piece of a streamed text. A large one is given in UTF-8, which takes less memory while it waits for its reader. */
export type Chunk = string | Uint8Array;

/** Makes a body that asks for each chunk only when its reader wants more. */
export function streamText(chunks: AsyncIterable<Chunk>): ReadableStream<Uint8Array> {
  const iterator = chunks[Symbol.asyncIterator]();
  const encoder = new TextEncoder();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(typeof value === "string" ? encoder.encode(value) : value);
    },
  });
}

/** Streams text as a file download. */
export function downloadResponse(name: string, mimeType: string, chunks: AsyncIterable<Chunk>): Response {
  return new Response(streamText(chunks), {
    headers: { "content-type": `${mimeType}; charset=utf-8`, "content-disposition": attachmentHeader(name) },
  });
}

/** Names a download as RFC 6266 says: in ASCII for clients such as curl, and in UTF-8 if that loses anything. */
function attachmentHeader(name: string): string {
  const ascii = name.replace(/[^\w .-]+/g, "_");
  const encoded = encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `attachment; filename="${ascii}"${ascii === name ? "" : `; filename*=UTF-8''${encoded}`}`;
}

/** A server chooses its files' MIME types. Only types that cannot hold a script are served as declared. */
const SAFE_MIME_TYPE = /^(image\/(png|jpeg|gif|webp|avif)|audio\/[a-z0-9-]+|application\/json)$/;

function servedTypeOf(mimeType: string): string {
  if (mimeType.startsWith("text/")) return "text/plain; charset=utf-8";
  return SAFE_MIME_TYPE.test(mimeType) ? mimeType : "application/octet-stream";
}

/** Serves a file that a user or a server made, so that nothing in it can run. */
export function fileResponse(mimeType: string, body: BodyInit): Response {
  return new Response(body, {
    headers: { "content-type": servedTypeOf(mimeType), "content-security-policy": "sandbox" },
  });
}

/** Yields a JSON array in chunks, so that one item is in memory at a time. `serialize` gives one item's chunks. */
export async function* streamJsonArray<Item>(
  items: AsyncIterable<Item> | Item[],
  serialize: (item: Item) => AsyncIterable<Chunk> | Chunk[] = (item) => [JSON.stringify(item)],
): AsyncGenerator<Chunk> {
  let separator = "[";
  for await (const item of items) {
    yield `${separator}\n`;
    yield* serialize(item);
    separator = ",";
  }
  yield separator === "[" ? "[]" : "\n]";
}
