import { Buffer } from "node:buffer";
import { constants, inflateSync } from "node:zlib";
import { LIMITS } from "../../contract/limits.ts";
import { type ApiError, apiError } from "../../platform/errors.ts";

/** The most that a PDF's streams other than images may unpack to. It keeps PDF.js inside a Worker's memory. */
const MAX_UNPACKED_MEGABYTES = 48;
const MAX_TEXT_MEGABYTES = 8;

/** How many more pages of PDF a message may have. Reading a PDF lowers it. */
export interface PageBudget {
  pages: number;
}

/** Reads the text of a PDF, with a mark before each page. Throws an `ApiError` that names the file and the cause. */
export async function readPdfText(name: string, bytes: Uint8Array, budget: PageBudget): Promise<string> {
  if (unpacksBeyond(bytes, MAX_UNPACKED_MEGABYTES * 2 ** 20)) {
    throw apiError("pdf_too_large", { name, megabytes: MAX_UNPACKED_MEGABYTES });
  }
  const { extractText, getDocumentProxy } = await import("unpdf");
  const cMaps = openCMaps();
  const refuse = (error: unknown): never => {
    throw explainFailure(name, error);
  };
  // PDF.js takes the bytes that it is given away from their owner.
  const pdf = await getDocumentProxy(bytes.slice(), { ...cMaps.options, verbosity: 0 }).catch(refuse);
  try {
    budget.pages -= pdf.numPages;
    if (budget.pages < 0) {
      throw apiError("pdf_too_many_pages", { name, limit: LIMITS.pdfPagesPerMessage.toLocaleString("en") });
    }
    const pages: string[] = [];
    let length = 0;
    for (let number = 1; number <= pdf.numPages; number++) {
      const text = (await extractText(pdf, { pages: [number] }).catch(refuse)).text.join("").trim();
      length += text.length;
      if (length > MAX_TEXT_MEGABYTES * 2 ** 20)
        throw apiError("pdf_too_large", { name, megabytes: MAX_TEXT_MEGABYTES });
      pages.push(text ? `[Page ${number}]\n${text}` : `[Page ${number} has no text.]`);
    }
    // PDF.js leaves out the text of a font that it cannot decode, and says nothing.
    const [encoding] = cMaps.missing;
    if (encoding) throw apiError("pdf_encoding_unsupported", { name, encoding });
    if (length === 0) throw apiError("pdf_without_text", { name });
    return pages.join("\n\n");
  } finally {
    await pdf.loadingTask.destroy();
  }
}

function explainFailure(name: string, error: unknown): ApiError {
  return apiError(error instanceof Error && error.name === "PasswordException" ? "pdf_locked" : "pdf_broken", { name });
}

/**
 * Measures a PDF's deflated streams before PDF.js, which has no limit of its own, unpacks them. Images are not counted,
 * since reading text never unpacks them.
 */
function unpacksBeyond(bytes: Uint8Array, limit: number): boolean {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  let left = limit;
  let end = 0;
  for (let at = file.indexOf("stream"); at >= 0 && end >= 0; at = file.indexOf("stream", end + "endstream".length)) {
    const dictionary =
      file
        .toString("latin1", Math.max(end, at - 1000), at)
        .split("obj")
        .at(-1) ?? "";
    end = file.indexOf("endstream", at);
    if (/\/Subtype\s*\/Image/.test(dictionary)) continue;
    const start = file.indexOf("\n", at) + 1;
    left -= unpackedSize(file.subarray(start, end < 0 ? undefined : end), left);
    if (left <= 0) return true;
  }
  return false;
}

/** Returns the size of a stream once it is inflated, however many times it was deflated, or `limit` if that is less. */
function unpackedSize(stream: Uint8Array, limit: number): number {
  let size = 0;
  try {
    for (let data = stream; data.length > 0 && size < limit; size += data.length) {
      data = inflateSync(data, { maxOutputLength: limit - size, finishFlush: constants.Z_SYNC_FLUSH });
    }
    return size;
  } catch (error) {
    // Any other error says that the data is not deflated, or no longer.
    return error instanceof RangeError ? limit : size;
  }
}

/**
 * Supplies the character maps that a Korean, Chinese or Japanese font names and does not embed. PDF.js reads such text
 * through two maps: from the file's codes to glyphs, and from glyphs to Unicode. Where the codes are already Unicode,
 * the two cancel out, so each is given as the identity. Other encodings would need Adobe's tables, and are `missing`.
 */
function openCMaps() {
  const missing: string[] = [];
  let codesAreUnicode = false;
  const cMap = (ranges: string): Uint8Array =>
    new TextEncoder().encode(`begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange ${ranges} endcmap`);

  class BinaryDataFactory {
    async fetch({ kind, filename }: { kind: string; filename: string }): Promise<Uint8Array> {
      if (/^Uni\w+-(UCS2|UTF16)-/.test(filename)) {
        codesAreUnicode = true;
        return cMap("1 begincidrange <0000> <ffff> 0 endcidrange");
      }
      if (codesAreUnicode && /^Adobe-\w+-UCS2$/.test(filename)) {
        return cMap("1 beginbfrange <0000> <ffff> <0000> endbfrange");
      }
      if (kind === "cMapUrl") missing.push(filename);
      throw new Error(`${filename} is not bundled.`);
    }
  }
  return { missing, options: { BinaryDataFactory, cMapPacked: false, useWorkerFetch: false } };
}
