/** The lengths in pixels that are tried for an image's longer side. Providers scale a larger image down themselves. */
const SCALED_SIDES = [2048, 1440, 1024, 720];
const JPEG_QUALITY = 0.85;

/** Redraws an image as a JPEG of at most `maxBytes`, or returns undefined if it cannot be made that small. */
export async function scaleDown(file: Blob, maxBytes: number): Promise<Blob | undefined> {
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
