import type { FileAttachment } from "../../contract/chat/dialogues.ts";
import { kindOfFile } from "../../contract/chat/file-kinds.ts";
import type { AttachmentContent } from "../../contract/chat/records.ts";
import type { ResourceContents } from "../../contract/protocol/mcp.ts";
import { byteLength, decodeBase64, encodeBase64 } from "../../platform/bytes.ts";
import { ApiError, apiError } from "../../platform/errors.ts";
import { truncate } from "../../platform/text.ts";
import type { FileStore } from "../store/files.ts";
import { type PageBudget, readPdfText } from "./pdf.ts";

const NAME_CHARACTERS = 255;
const URI_CHARACTERS = 8000;

/** Where the attachments of one message are put, and what they may still use. */
export interface AttachmentContext extends PageBudget {
  save: FileStore["save"];
}

/** Stores a user's file with its text. Throws an `ApiError` that names the file if it has no text to read. */
export async function attachFile(context: AttachmentContext, file: FileAttachment): Promise<AttachmentContent> {
  // macOS names files with Korean syllables taken apart.
  const name = file.name.normalize("NFC");
  const bytes = decodeBase64(file.data);
  const found = kindOfFile(file, bytes);
  if (found.kind === "refused") throw apiError(found.reason, { name });
  if (found.kind === "text") {
    const mimeType = /^text\/|json|xml|yaml/.test(file.mimeType) ? file.mimeType : "text/plain";
    const stored = storeFile(context, { name, mimeType, data: file.data });
    return { ...stored, text: { url: stored.url, size: byteLength(found.text) } };
  }
  const text = await readPdfText(name, bytes, context);
  const { url, size } = storeFile(context, { name, mimeType: "text/plain", data: encodeText(text) });
  return { ...storeFile(context, { name, mimeType: "application/pdf", data: file.data }), text: { url, size } };
}

/**
 * Stores what a server gave as a resource. Unlike a file, one that has no text to read is kept and says why, because
 * the user cannot mend it, and it may be one part of many.
 */
export async function attachContents(
  context: AttachmentContext,
  { server, name }: { server: string; name?: string },
  { uri, mimeType = "", text, blob }: ResourceContents,
): Promise<AttachmentContent> {
  const origin = { server, uri: truncate(uri, URI_CHARACTERS) };
  const file = { name: truncate(name ?? uri, NAME_CHARACTERS), mimeType: truncate(mimeType, NAME_CHARACTERS) };
  if (text !== undefined || blob === undefined) {
    const stored = storeFile(context, {
      ...file,
      mimeType: file.mimeType || "text/plain",
      data: encodeText(text ?? ""),
    });
    return { ...stored, ...origin, text: { url: stored.url, size: stored.size } };
  }
  const binary = { ...file, data: blob };
  if (/^image\/(?!svg)/.test(mimeType)) return { ...storeFile(context, binary), ...origin };
  try {
    return { ...(await attachFile(context, binary)), ...origin };
  } catch (error) {
    if (!(error instanceof ApiError && error.code === "invalid_request")) throw error;
    return { ...storeFile(context, binary), ...origin, unreadable: error.explanation };
  }
}

function storeFile({ save }: AttachmentContext, { name, mimeType, data }: FileAttachment): AttachmentContent {
  return { type: "attachment", name, mimeType, url: save({ mimeType, data }), size: byteLength(data, "base64") };
}

function encodeText(text: string): string {
  return encodeBase64(new TextEncoder().encode(text));
}
