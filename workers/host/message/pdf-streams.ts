import { Buffer } from "node:buffer";
import { constants, inflateSync } from "node:zlib";

const MB = 2 ** 20;
/** PDF.js holds one stream in memory at a time, in a buffer that it doubles. The total bounds its time. */
const UNPACKED_MEGABYTES = { each: 32, all: 200 };
/** What every stream counts for at least, so that their number is bounded too. */
const LEAST_STREAM_BYTES = 4096;

/**
 * Measures a PDF's deflated streams before PDF.js, which has no limit of its own, unpacks them. Returns the limit in
 * megabytes that they exceed, if any. Images are not counted, since reading text never unpacks them.
 */
export function exceededUnpackedLimit(bytes: Uint8Array): number | undefined {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  const keyword = /(?<!end)stream\r?\n?/g;
  let total = 0;
  let end = 0;
  for (let found = keyword.exec(text); found; found = keyword.exec(text)) {
    const dictionary = text.slice(end, found.index).split("obj").at(-1) ?? "";
    const start = keyword.lastIndex;
    end = text.indexOf("endstream", start);
    if (end < 0) end = text.length;
    keyword.lastIndex = end;
    if (/\/Subtype\s*\/Image/.test(dictionary)) continue;
    const size = unpackedSize(bytes.subarray(start, end), UNPACKED_MEGABYTES.each * MB);
    if (size >= UNPACKED_MEGABYTES.each * MB) return UNPACKED_MEGABYTES.each;
    total += Math.max(size, LEAST_STREAM_BYTES);
    if (total > UNPACKED_MEGABYTES.all * MB) return UNPACKED_MEGABYTES.all;
  }
  return undefined;
}

/** Returns the size of a stream once it is inflated, however many times it was deflated, or `limit` if that is less. */
function unpackedSize(stream: Uint8Array, limit: number): number {
  let size = 0;
  try {
    for (let data = stream; hasZlibHeader(data) && size < limit; size += data.length) {
      data = inflateSync(data, { maxOutputLength: limit - size, finishFlush: constants.Z_SYNC_FLUSH });
    }
    return size;
  } catch (error) {
    // A stream that is damaged or encrypted is left to PDF.js.
    return error instanceof RangeError ? limit : size;
  }
}

function hasZlibHeader([method = 0, flags = 0]: Uint8Array): boolean {
  return (method & 0x0f) === 8 && (method * 256 + flags) % 31 === 0;
}
