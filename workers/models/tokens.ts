import { byteLength } from "../platform/bytes.ts";

/** This is about what providers charge for an image that they have scaled down. */
export const IMAGE_TOKENS = 1600;

/** Three bytes are one Korean syllable, or most of an English token. */
export const BYTES_PER_TOKEN = 3;

/** Gives a high estimate of a text's tokens without a tokenizer. */
export function estimateTextTokens(text: string): number {
  return Math.ceil(byteLength(text) / BYTES_PER_TOKEN);
}

export function sumBy<Item>(items: Item[], measure: (item: Item) => number): number {
  return items.reduce((total, item) => total + measure(item), 0);
}
