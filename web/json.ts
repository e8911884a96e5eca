import { parseJson } from "../workers/contract/json.ts";

/** Returns undefined for text that is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export function formatJson(value: unknown): string {
  return JSON.stringify(value, null, 2);
}

/** Indents valid JSON text without parsing it, because parsing would reorder keys and drop repeated ones. */
export function indentJson(text: string): string {
  let depth = 0;
  // Indentation is capped, or the output would grow with the square of the nesting depth.
  const newLine = (): string => `\n${"  ".repeat(Math.min(depth, 32))}`;
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[[\]{},:]|\s+/g, (token) => {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if (token === "{" || token === "[" || token === ",") return token + newLine();
    if (token === "}" || token === "]") return newLine() + token;
    if (token === ":") return ": ";
    return token.startsWith('"') ? token : token.replace(/\s/g, "");
  });
}

/** Characters that are not drawn, or that reorder the text around them. */
const INVISIBLE = /[\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Writes the invisible characters of JSON text as escapes. The value stays the same. */
export function escapeInvisible(json: string): string {
  const toEscape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(INVISIBLE, (character) => character.split("").map(toEscape).join(""));
}
