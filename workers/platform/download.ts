/** Streams text as a file download. `name` is not escaped, so it must be plain ASCII that Madang chose. */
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
    headers: { "content-type": `${mimeType}; charset=utf-8`, "content-disposition": `attachment; filename="${name}"` },
  });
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
