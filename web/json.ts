/** Returns undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function formatJson(value: unknown): string {
  return JSON.stringify(value, null, 2);
}

/** Indents valid JSON text without parsing it, because parsing would round large numbers and reorder keys. */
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
