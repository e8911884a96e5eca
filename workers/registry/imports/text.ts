import { explain } from "../../contract/reasons/explain.ts";
import { ApiError } from "../../platform/errors.ts";
import type { ConfigText } from "./syntax.ts";

/** A config starts with an ASCII character, so even without a byte order mark, a zero byte beside it shows UTF-16. */
function detectEncoding([first, second]: Uint8Array): string {
  if (first === 0 || (first === 0xfe && second === 0xff)) return "utf-16be";
  return second === 0 || (first === 0xff && second === 0xfe) ? "utf-16le" : "utf-8";
}

/**
 * Matches a terminal's escape sequences: colours, cursor moves, links, titles, and the choice of character set that
 * `tput sgr0` writes.
 */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
const TERMINAL_ESCAPE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)/g;

/** Decodes UTF-8 or UTF-16, normalizes line ends and no-break spaces, and removes terminal escape sequences. */
export function decodeConfigFile(bytes: Uint8Array): string {
  // Text copied from a web page is often indented with no-break spaces.
  const text = new TextDecoder(detectEncoding(bytes)).decode(bytes).replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
  const unreadable = text.search(/[\0\ufffd]/);
  if (unreadable < 0) return text.replace(TERMINAL_ESCAPE, "");
  const line = text.slice(0, unreadable).split("\n").length;
  throw new ApiError({ ...explain("import_not_utf8", { line }), details: { line } });
}

const FENCE = /^[ \t]*(?:`{3,}|~{3,})[ \t]*(\w*)/;
const CONFIG_LANGUAGE = /^(json[c5]?|toml|js|javascript|ini|text|txt|)$/i;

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
