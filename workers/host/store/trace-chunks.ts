import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import type { JsonStore } from "../../platform/storage/json-store.ts";

// Each request to a model repeats most of the one before. So its JSON is cut into chunks, and a chunk is stored once,
// under its hash. The entries that expire on one day share their chunks, which are deleted together after that day.

const PREFIX = "trace-chunk:";
const AVERAGE_CHUNK_CHARACTERS = 4096;
/** Matches where an item of an array begins or ends, such as a message or a tool. */
const EDGE_OF_ITEM = /[[,]\{"|\],"/g;

/** Gives the start of the keys of a day's chunks. `time` is in ISO 8601. */
const prefixOfDay = (time: string): string => `${PREFIX}${time.slice(0, 10)}:`;

/** Stores those chunks of a JSON text that are new, and returns the hashes of all of them. */
export function storeChunks(store: JsonStore, expiresAt: string, json: string): string[] {
  return Array.from(cutIntoChunks(json), (chunk) => {
    const hash = createHash("sha256").update(chunk).digest("base64url").slice(0, 22);
    const key = prefixOfDay(expiresAt) + hash;
    if (!store.has(key)) store.add(key, chunk);
    return hash;
  });
}

export function joinChunks(store: JsonStore, expiresAt: string, hashes: string[]): string {
  return hashes.map((hash) => store.get<string>(prefixOfDay(expiresAt) + hash)).join("");
}

/** Whether a chunk ends with an item depends on that item alone, so a change elsewhere in the text moves no cut. */
function* cutIntoChunks(json: string): Generator<string> {
  let [chunkStart, itemStart] = [0, 0];
  for (const { index: itemEnd } of json.matchAll(EDGE_OF_ITEM)) {
    const item = json.slice(itemStart, itemEnd);
    itemStart = itemEnd;
    if (fractionOf(item) * AVERAGE_CHUNK_CHARACTERS >= item.length) continue;
    yield json.slice(chunkStart, itemEnd);
    chunkStart = itemEnd;
  }
  if (chunkStart < json.length) yield json.slice(chunkStart);
}

/** Hashes a text to a number from 0 to 1. A CRC alone is linear, and can put all of a list's look-alike items in one half. */
function fractionOf(text: string): number {
  return (Math.imul(crc32(text), 0x9e3779b1) >>> 0) / 2 ** 32;
}

/** Deletes the chunks of the days that have passed. */
export function expireChunks(store: JsonStore): void {
  const today = prefixOfDay(new Date().toISOString());
  for (;;) {
    const [oldest] = store.list({ prefix: PREFIX, limit: 1 });
    if (!oldest || oldest.key >= today) return;
    store.clear(oldest.key.slice(0, today.length));
  }
}

export function deleteAllChunks(store: JsonStore): void {
  store.clear(PREFIX);
}
