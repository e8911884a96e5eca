import { isDeepStrictEqual } from "node:util";
import type { ToolResultContent } from "../../contract/chat/records.ts";
import { isJsonObject, parseJson } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { normalizeNumbers } from "../../contract/numbers.ts";
import type { McpContent } from "../../contract/protocol/mcp.ts";
import { truncate } from "../../platform/text.ts";

/** An image's base64 data, or a URL from which it may be loaded. */
export type ImageSource = { data: string } | { url: string };

/** The text and images of a user's message or of a tool result. */
export interface MessageBody {
  text: string;
  images: ImageSource[];
  /** The text's length before it was truncated. It is null if unknown, and absent if the text is whole. */
  originalLength?: number | null;
}

export function truncateBody(body: MessageBody, characters: number): MessageBody {
  if (body.text.length <= characters) return body;
  const { text, images, originalLength = text.length } = body;
  return { text: truncate(text, characters), images, originalLength };
}

/** Returns the text to send. Truncated text gets a single note, however often it was cut. */
export function textWithTruncationNote({ text, originalLength }: MessageBody): string {
  if (originalLength === undefined) return text;
  const whole = originalLength === null ? "a longer text" : originalLength;
  return `${text}\n\n[Truncated: these are the first ${text.length} characters of ${whole}. The user can see all of it.]`;
}

/** Converts a tool result into the text and images that the model gets. */
export function convertToolResult(
  result: Pick<ToolResultContent, "content" | "structuredContent" | "editedArguments" | "truncated">,
): MessageBody {
  const { content, structuredContent, editedArguments } = result;
  const texts = content.map(contentToText).filter((text) => text.trim() !== "");
  // Only the longest texts are compared, because each comparison reads all of the structured content and a result may
  // have a thousand texts.
  const longest = texts.toSorted((a, b) => b.length - a.length).slice(0, 5);
  if (structuredContent != null && !longest.some((text) => repeatsStructuredContent(text, structuredContent))) {
    texts.push(JSON.stringify(structuredContent));
  }
  if (editedArguments) {
    const edited = truncate(JSON.stringify(editedArguments), LIMITS.resultCharactersForModel / 4);
    texts.unshift(`[The user changed the arguments before the tool ran, to: ${edited}]`);
  }
  const body: MessageBody = { text: texts.join("\n"), images: content.flatMap(extractImages) };
  if (result.truncated) body.originalLength = null;
  return truncateBody(body, LIMITS.resultCharactersForModel);
}

/**
 * Tells whether `text` repeats `structured`, either as JSON in any layout or as the single value that some SDKs wrap in
 * an object.
 */
function repeatsStructuredContent(text: string, structured: unknown): boolean {
  const values = isJsonObject(structured) || Array.isArray(structured) ? Object.values(structured) : [];
  const forms = values.length === 1 ? [structured, values[0]] : [structured];
  if (forms.includes(text)) return true;
  try {
    const parsed: unknown = normalizeNumbers(parseJson(text));
    return forms.some((form) => isDeepStrictEqual(parsed, normalizeNumbers(form)));
  } catch {
    return text.includes(JSON.stringify(structured));
  }
}

function contentToText(part: McpContent): string {
  switch (part.type) {
    case "text":
      return part.text;
    case "image":
      return "";
    case "audio":
      return `[Audio (${part.mimeType}), which the user can play but you cannot hear.]`;
    case "resource_link":
      return `[Link to the resource "${part.name}": ${part.uri}]${part.description ? ` ${part.description}` : ""}`;
    case "resource": {
      const { uri, text, mimeType = "binary data" } = part.resource;
      return text === undefined ? `[Resource ${uri} (${mimeType})]` : `[Resource ${uri}]\n${text}`;
    }
  }
}

function extractImages(part: McpContent): ImageSource[] {
  if (part.type === "image") return [{ data: part.data }];
  if (part.type === "resource_link" && part.mimeType?.startsWith("image/")) return [{ url: part.uri }];
  if (part.type === "resource" && part.resource.blob && part.resource.mimeType?.startsWith("image/")) {
    return [{ data: part.resource.blob }];
  }
  return [];
}
