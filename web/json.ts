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
