import type { ConfigText } from "../../contract/configs/syntax.ts";

const FENCE = /^[ \t]*(?:`{3,}|~{3,})[ \t]*(\w*)/;
const CONFIG_LANGUAGE = /^(json[c5]?|toml|ya?ml|js|javascript|ini|text|txt|)$/i;

/** Finds the Markdown code blocks that may hold a config. A block that is never closed runs to the end of the text. */
export function findCodeBlocks(text: string): ConfigText[] {
  const lines = text.split("\n");
  const fences = lines.flatMap((line, index) => (FENCE.test(line) ? index : []));
  return fences.flatMap((start, nth) => {
    const language = FENCE.exec(lines[start] ?? "")?.[1] ?? "";
    if (nth % 2 === 1 || !CONFIG_LANGUAGE.test(language)) return [];
    return { text: lines.slice(start + 1, fences[nth + 1]).join("\n"), linesBefore: start + 1 };
  });
}
