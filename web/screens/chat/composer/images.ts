import type { Image } from "../../../../workers/contract/dialogues.ts";
import { LIMITS } from "../../../../workers/contract/limits.ts";
import type { FilledPrompt } from "../../../../workers/contract/resources.ts";
import { t } from "../messages.ts";

export const IMAGE_TYPES: Image["mimeType"][] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** The most image bytes in one message. Base64 takes four characters for three bytes, and the text needs room too. */
const MAX_IMAGE_BYTES = (LIMITS.turnBodyBytes - LIMITS.bodyBytes / 2) * 0.75;

function requireImageType(mimeType: string): Image["mimeType"] {
  const known = IMAGE_TYPES.find((type) => type === mimeType);
  if (!known) throw new Error(t.imageType);
  return known;
}

function decodedSize({ data }: Pick<Image, "data">): number {
  return data.length * 0.75;
}

function assertTotalSize(sizes: number[]): void {
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_IMAGE_BYTES) {
    throw new Error(t.imagesTooLarge(Math.floor(MAX_IMAGE_BYTES / 2 ** 20)));
  }
}

async function readImage(file: File): Promise<Image> {
  const mimeType = requireImageType(file.type);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ mimeType, data: String(reader.result).split(",")[1] ?? "" });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Reads files to add to the `attached` images. Throws if a type is unsupported or the total is too large. */
export async function readImages(files: File[], attached: Image[]): Promise<Image[]> {
  assertTotalSize([...files.map(({ size }) => size), ...attached.map(decodedSize)]);
  return Promise.all(files.map(readImage));
}

/** Like `readImages`, for the images of a prompt, whether they are image blocks or embedded resources. */
export async function readPromptImages({ messages }: FilledPrompt, attached: Image[]): Promise<Image[]> {
  const images = messages.flatMap(({ content }) => {
    if (content.type === "image") return { mimeType: requireImageType(content.mimeType), data: content.data };
    if (content.type !== "resource") return [];
    const { mimeType, blob } = content.resource;
    return blob && mimeType?.startsWith("image/") ? { mimeType: requireImageType(mimeType), data: blob } : [];
  });
  assertTotalSize([...images, ...attached].map(decodedSize));
  return images;
}
