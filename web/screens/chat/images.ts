import type { Image } from "../../../workers/contract/dialogues.ts";
import { LIMITS } from "../../../workers/contract/limits.ts";
import type { FilledPrompt } from "../../../workers/contract/resources.ts";
import { t } from "./messages.ts";

export const IMAGE_TYPES: Image["mimeType"][] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** Base64 takes four characters for three bytes, and the text needs room as well. */
const MOST_BYTES = (LIMITS.turnBodyBytes - LIMITS.bodyBytes / 2) * 0.75;

function typeOf(mimeType: string): Image["mimeType"] {
  const known = IMAGE_TYPES.find((type) => type === mimeType);
  if (!known) throw new Error(t.imageType);
  return known;
}

function bytesOf({ data }: Pick<Image, "data">): number {
  return data.length * 0.75;
}

function checkRoom(sizes: number[]): void {
  if (sizes.reduce((sum, size) => sum + size, 0) > MOST_BYTES) {
    throw new Error(t.imagesTooLarge(Math.floor(MOST_BYTES / 2 ** 20)));
  }
}

async function readImage(file: File): Promise<Image> {
  const mimeType = typeOf(file.type);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ mimeType, data: String(reader.result).split(",")[1] ?? "" });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Reads files to send along with the `held` images, or throws why they cannot be. */
export async function readImages(files: File[], held: Image[]): Promise<Image[]> {
  checkRoom([...files.map(({ size }) => size), ...held.map(bytesOf)]);
  return Promise.all(files.map(readImage));
}

/** The same for a prompt's images, whether they stand alone or are embedded as resources. */
export async function readPromptImages({ messages }: FilledPrompt, held: Image[]): Promise<Image[]> {
  const images = messages.flatMap(({ content }) => {
    if (content.type === "image") return { mimeType: typeOf(content.mimeType), data: content.data };
    if (content.type !== "resource") return [];
    const { mimeType, blob } = content.resource;
    return blob && mimeType?.startsWith("image/") ? { mimeType: typeOf(mimeType), data: blob } : [];
  });
  checkRoom([...images, ...held].map(bytesOf));
  return images;
}
