import type { Image } from "../../../../workers/contract/dialogues.ts";
import { LIMITS } from "../../../../workers/contract/limits.ts";
import type { FilledPrompt } from "../../../../workers/contract/resources.ts";
import { t } from "../messages.ts";

export const IMAGE_TYPES: Image["mimeType"][] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** Base64 takes four characters for three bytes. */
const BYTES_PER_CHARACTER = 0.75;
/** The most image bytes in one message, which leaves room for its text. */
const MAX_TOTAL_BYTES = (LIMITS.turnBodyBytes - LIMITS.bodyBytes / 2) * BYTES_PER_CHARACTER;
const MAX_IMAGE_BYTES = LIMITS.imageCharactersForModel * BYTES_PER_CHARACTER;
/** The lengths in pixels that are tried for an image's longer side. Providers scale a larger image down themselves. */
const SCALED_SIDES = [2048, 1440, 1024, 720];
const JPEG_QUALITY = 0.85;

function requireImageType(mimeType: string): Image["mimeType"] {
  const known = IMAGE_TYPES.find((type) => type === mimeType);
  if (!known) throw new Error(t.imageType);
  return known;
}

/** Redraws an image as a JPEG of at most `maxBytes`, or throws if it cannot be read or made that small. */
async function scaleDown(file: Blob, maxBytes: number): Promise<Blob> {
  const bitmap = await createImageBitmap(file).catch(() => Promise.reject(new Error(t.imageUnreadable)));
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
  throw new Error(t.imagesTooLarge(Math.floor(MAX_TOTAL_BYTES / 2 ** 20)));
}

function readImage(file: Blob): Promise<Image> {
  const mimeType = requireImageType(file.type);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ mimeType, data: String(reader.result).split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error(t.imageUnreadable));
    reader.readAsDataURL(file);
  });
}

/**
 * Reads files to add to the `attached` images. A file is scaled down if it is too large for a model, or for its share
 * of a message that would otherwise be too large. Throws if a type is unsupported or a file cannot be made to fit.
 */
export async function readImages(files: Blob[], attached: Image[]): Promise<Image[]> {
  for (const { type } of files) requireImageType(type);
  const room = attached.reduce((left, { data }) => left - data.length * BYTES_PER_CHARACTER, MAX_TOTAL_BYTES);
  const needed = files.reduce((sum, { size }) => sum + Math.min(size, MAX_IMAGE_BYTES), 0);
  const maxBytes = needed <= room ? MAX_IMAGE_BYTES : Math.min(MAX_IMAGE_BYTES, room / files.length);
  const images: Image[] = [];
  // A decoded photo takes tens of megabytes, so they are scaled one at a time.
  for (const file of files) images.push(await readImage(file.size > maxBytes ? await scaleDown(file, maxBytes) : file));
  return images;
}

/** Like `readImages`, for the images of a prompt, whether they are image blocks or embedded resources. */
export async function readPromptImages({ messages }: FilledPrompt, attached: Image[]): Promise<Image[]> {
  const files = messages.flatMap(({ content }) => {
    if (content.type === "image") return toBlob(content.mimeType, content.data);
    if (content.type !== "resource") return [];
    const { mimeType, blob } = content.resource;
    return blob && mimeType?.startsWith("image/") ? toBlob(mimeType, blob) : [];
  });
  return readImages(files, attached);
}

function toBlob(type: string, base64: string): Blob {
  try {
    return new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))], { type });
  } catch {
    throw new Error(t.imageUnreadable);
  }
}
