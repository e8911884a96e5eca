import type { FileAttachment, Image } from "../../../../workers/contract/chat/dialogues.ts";
import { kindOfFile } from "../../../../workers/contract/chat/file-kinds.ts";
import { LIMITS } from "../../../../workers/contract/limits.ts";
import type { MessageDraft } from "../../../dialogues/message-draft.ts";
import type { DisplayableError } from "../../../i18n/errors.ts";
import { t } from "../messages.ts";

const IMAGE_TYPES: Image["mimeType"][] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** Base64 takes four characters for three bytes. */
export const BYTES_PER_CHARACTER = 0.75;
/** The most bytes of images and files in one message, which leaves room for its text. */
const MAX_TOTAL_BYTES = (LIMITS.turnBodyBytes - LIMITS.bodyBytes / 2) * BYTES_PER_CHARACTER;
const MAX_TOTAL_MEGABYTES = Math.floor(MAX_TOTAL_BYTES / 2 ** 20);
const MAX_IMAGE_BYTES = LIMITS.imageCharactersForModel * BYTES_PER_CHARACTER;

export interface ReadFiles {
  images: Image[];
  attachments: FileAttachment[];
  /** Why each of the other files cannot be sent, with its name. */
  refusals: DisplayableError[];
}

/**
 * Reads files to add to a draft. One that cannot be sent is refused alone. An image is scaled down if it is too large
 * for a model, or for its share of a message that would otherwise be too large.
 */
export async function readFiles(files: File[], draft: MessageDraft): Promise<ReadFiles> {
  const read: ReadFiles = { images: [], attachments: [], refusals: [] };
  const attachments = () => [...draft.attachments, ...read.attachments];
  const room = (): number =>
    [...draft.images, ...attachments()].reduce(
      (left, part) => left - ("data" in part ? part.data.length * BYTES_PER_CHARACTER : 0),
      MAX_TOTAL_BYTES,
    );
  const pictures = files.flatMap((file) => {
    const mimeType = IMAGE_TYPES.find((type) => type === file.type);
    return mimeType ? { file, mimeType } : [];
  });
  const unreadable = ({ name }: File): DisplayableError => ({ message: t.fileUnreadable(name) });

  for (const file of files.filter((each) => !pictures.some((picture) => picture.file === each))) {
    const result =
      attachments().length < LIMITS.attachmentsPerMessage
        ? await readDocument(file, room()).catch(() => unreadable(file))
        : { message: t.tooManyAttachments(file.name, LIMITS.attachmentsPerMessage) };
    if ("message" in result) read.refusals.push(result);
    else if (!attachments().some((each) => each.name === result.name && "data" in each && each.data === result.data)) {
      read.attachments.push(result);
    }
  }

  const needed = pictures.reduce((sum, { file }) => sum + Math.min(file.size, MAX_IMAGE_BYTES), 0);
  const maxBytes = needed <= room() ? MAX_IMAGE_BYTES : Math.min(MAX_IMAGE_BYTES, room() / pictures.length);
  // A decoded photo takes tens of megabytes, so they are scaled one at a time.
  for (const { file, mimeType } of pictures) {
    const result = await readImage(file, mimeType, maxBytes).catch(() => unreadable(file));
    if ("message" in result) read.refusals.push(result);
    else read.images.push(result);
  }
  return read;
}

async function readDocument(file: File, maxBytes: number): Promise<FileAttachment | DisplayableError> {
  const { name, type: mimeType } = file;
  if (/^image\/(?!svg)/.test(mimeType)) return { message: t.imageType(name) };
  if (file.size > maxBytes) return { message: t.fileTooLarge(name, MAX_TOTAL_MEGABYTES) };
  const found = kindOfFile({ name, mimeType }, new Uint8Array(await file.arrayBuffer()));
  if (found.kind === "refused") return { reason: found.reason, values: { name }, message: "" };
  return { name, mimeType, data: await toBase64(file) };
}

async function readImage(file: File, mimeType: Image["mimeType"], maxBytes: number): Promise<Image | DisplayableError> {
  if (file.size <= maxBytes) return { mimeType, data: await toBase64(file) };
  const scaled = await scaleDown(file, maxBytes);
  if (!scaled) return { message: t.fileTooLarge(file.name, MAX_TOTAL_MEGABYTES) };
  return { mimeType: "image/jpeg", data: await toBase64(scaled) };
}

function toBase64(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",").at(-1) ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** The lengths in pixels that are tried for an image's longer side. Providers scale a larger image down themselves. */
const SCALED_SIDES = [2048, 1440, 1024, 720];
const JPEG_QUALITY = 0.85;

/** Redraws an image as a JPEG of at most `maxBytes`, or returns undefined if it cannot be made that small. */
async function scaleDown(file: Blob, maxBytes: number): Promise<Blob | undefined> {
  const bitmap = await createImageBitmap(file);
  for (const side of SCALED_SIDES) {
    const scale = Math.min(1, side / Math.max(bitmap.width, bitmap.height));
    const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
    const context = canvas.getContext("2d");
    if (!context) break;
    // JPEG has no transparency, and would show it as black.
    Object.assign(context, { fillStyle: "white", imageSmoothingQuality: "high" });
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
    const scaled = await canvas.convertToBlob({ type: "image/jpeg", quality: JPEG_QUALITY });
    if (scaled.size <= maxBytes) return scaled;
  }
  return undefined;
}
