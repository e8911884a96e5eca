/** Streams text as a file to save. `name` must be plain ASCII of our own making. */
export function download(name: string, mimeType: string, pieces: AsyncIterable<string>): Response {
  const iterator = pieces[Symbol.asyncIterator]();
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

/** A JSON array in pieces, so that only one item is in memory at a time. `write` gives an item's own pieces. */
export async function* jsonArray<Item>(
  items: AsyncIterable<Item> | Item[],
  write: (item: Item) => AsyncIterable<string> | string[] = (item) => [JSON.stringify(item)],
): AsyncGenerator<string> {
  let before = "[";
  for await (const item of items) {
    yield `${before}\n`;
    yield* write(item);
    before = ",";
  }
  yield before === "[" ? "[]" : "\n]";
}
