/** Streams text as a file download. */
export function downloadResponse(name: string, mimeType: string, chunks: AsyncIterable<string>): Response {
  const iterator = chunks[Symbol.asyncIterator]();
  const encoder = new TextEncoder();
  const body = new ReadableStream({
    async pull(controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(encoder.encode(value));
    },
  });
  return new Response(body, {
    headers: { "content-type": `${mimeType}; charset=utf-8`, "content-disposition": attachmentHeader(name) },
  });
}

/** Names a download as RFC 6266 says: in ASCII for clients such as curl, and in UTF-8 if that loses anything. */
function attachmentHeader(name: string): string {
  const ascii = name.replace(/[^\w .-]+/g, "_");
  const encoded = encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `attachment; filename="${ascii}"${ascii === name ? "" : `; filename*=UTF-8''${encoded}`}`;
}

/** Yields a JSON array in chunks, so that one item is in memory at a time. `serialize` gives one item's chunks. */
export async function* streamJsonArray<Item>(
  items: AsyncIterable<Item> | Item[],
  serialize: (item: Item) => AsyncIterable<string> | string[] = (item) => [JSON.stringify(item)],
): AsyncGenerator<string> {
  let separator = "[";
  for await (const item of items) {
    yield `${separator}\n`;
    yield* serialize(item);
    separator = ",";
  }
  yield separator === "[" ? "[]" : "\n]";
}
