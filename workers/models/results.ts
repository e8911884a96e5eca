import { isDeepStrictEqual } from "node:util";
import { LIMITS } from "../contract/limits.ts";
import type { McpContent } from "../contract/mcp.ts";
import type { ToolResultContent } from "../contract/records.ts";
import { cut } from "../platform/text.ts";

/** An image's base64 data, or the URL that may lead to it. */
export type Image = { data: string } | { url: string };

/** What a user or a tool said. */
export interface Passage {
  text: string;
  images: Image[];
  /** The length of the text before it was shortened; null if even that is unknown. */
  wholeLength?: number | null;
}

export function shorten(passage: Passage, characters: number): Passage {
  if (passage.text.length <= characters) return passage;
  const { text, images, wholeLength = text.length } = passage;
  return { text: cut(text, characters), images, wholeLength };
}

/** The text to send, with one note however often it was shortened. */
export function textOf({ text, wholeLength }: Passage): string {
  if (wholeLength === undefined) return text;
  const whole = wholeLength === null ? "a longer text" : wholeLength;
  return `${text}\n\n[Truncated: these are the first ${text.length} characters of ${whole}. The user can see all of it.]`;
}

/** The model's copy of a tool result. */
export function copyResult(result: ToolResultContent): Passage {
  const { content, structuredContent, editedArguments } = result;
  const texts = content.map(describe).filter((text) => text.trim() !== "");
  // Each comparison reads all of the structured content, and a result may have a thousand texts.
  const longest = texts.toSorted((a, b) => b.length - a.length).slice(0, 5);
  if (structuredContent != null && !longest.some((text) => repeats(text, structuredContent))) {
    texts.push(JSON.stringify(structuredContent));
  }
  if (editedArguments) {
    const edited = cut(JSON.stringify(editedArguments), LIMITS.resultCharactersForModel / 4);
    texts.unshift(`[The user changed the arguments before the tool ran, to: ${edited}]`);
  }
  const passage: Passage = { text: texts.join("\n"), images: content.flatMap(imageOf) };
  if (result.truncated) passage.wholeLength = null;
  return shorten(passage, LIMITS.resultCharactersForModel);
}

/** Whether `text` is `structured` again: as JSON in any layout, or as the lone value that some SDKs wrap. */
function repeats(text: string, structured: unknown): boolean {
  const values = typeof structured === "object" && structured !== null ? Object.values(structured) : [];
  const forms = values.length === 1 ? [structured, values[0]] : [structured];
  if (forms.includes(text)) return true;
  try {
    const parsed: unknown = JSON.parse(text);
    return forms.some((form) => isDeepStrictEqual(parsed, form));
  } catch {
    return text.includes(JSON.stringify(structured));
  }
}

function describe(part: McpContent): string {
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

function imageOf(part: McpContent): Image[] {
  if (part.type === "image") return [{ data: part.data }];
  if (part.type === "resource_link" && part.mimeType?.startsWith("image/")) return [{ url: part.uri }];
  if (part.type === "resource" && part.resource.blob && part.resource.mimeType?.startsWith("image/")) {
    return [{ data: part.resource.blob }];
  }
  return [];
}
