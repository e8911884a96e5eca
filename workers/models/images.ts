import type { LanguageModelV4FilePart } from "@ai-sdk/provider";
import type { HistoryTurn } from "./history.ts";
import type { ImageSource } from "./results.ts";

/**
 * These limits are the strictest provider's, and fit well inside a Worker's memory. The sizes are in base64 characters.
 */
const IMAGE_LIMITS = { count: 20, charactersEach: 5 * 1024 * 1024, charactersTotal: 12 * 1024 * 1024 };

/**
 * The base64 prefix of each image format that providers accept. The type is detected from the data, because providers
 * reject an image whose declared type is wrong.
 */
const SIGNATURES = Object.entries({
  "image/png": "iVBOR",
  "image/jpeg": "/9j/",
  "image/gif": "R0lGOD",
  "image/webp": "UklGR",
});

export interface ChosenImages {
  files: Map<ImageSource, LanguageModelV4FilePart & { data: { data: string } }>;
  /** A notice for the user, if an image of the current turn is not sent. */
  notice: string | null;
}

/** Chooses the images to send to the model: the newest ones that fit within the limits. */
export function chooseImages(
  turns: HistoryTurn[],
  takesImages: boolean,
  load: (url: string) => string | null,
): ChosenImages {
  const chosen: ChosenImages = { files: new Map(), notice: null };
  let charactersLeft = IMAGE_LIMITS.charactersTotal;

  /** Adds the image, or returns the reason why it is left out. */
  function addImage(image: ImageSource): string | null {
    if (!takesImages) return "it takes no images, or its provider refused one";
    if (chosen.files.size >= IMAGE_LIMITS.count) return `it gets at most ${IMAGE_LIMITS.count} at a time`;
    const data = "data" in image ? image.data : load(image.url);
    if (data === null) return null;
    const [mediaType] = SIGNATURES.find(([, start]) => data.startsWith(start)) ?? [];
    if (!mediaType) return "it takes only PNG, JPEG, GIF and WebP";
    if (data.length > Math.min(IMAGE_LIMITS.charactersEach, charactersLeft)) return "the image is too large";
    charactersLeft -= data.length;
    chosen.files.set(image, { type: "file", mediaType, data: { type: "data", data } });
    return null;
  }

  for (const turn of turns.toReversed()) {
    const fromTools = turn.steps.flat().flatMap((part) => (part.kind === "call" ? part.result.images : []));
    for (const image of [...turn.userMessage.images, ...fromTools.toReversed()]) {
      const reason = addImage(image);
      if (reason && turn === turns.at(-1)) chosen.notice ??= `An image was not shown to the model: ${reason}.`;
    }
  }
  return chosen;
}
