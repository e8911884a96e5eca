import { ApiError } from "../../platform/errors.ts";
import type { Passage } from "./syntax.ts";

/** A config starts with an ASCII character, so without a byte order mark the zero beside it shows UTF-16. */
function encodingOf([first, second]: Uint8Array): string {
  if (first === 0 || (first === 0xfe && second === 0xff)) return "utf-16be";
  return second === 0 || (first === 0xff && second === 0xfe) ? "utf-16le" : "utf-8";
}

/** Colours and cursor moves, links and titles, and the choice of character set that `tput sgr0` writes. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
const TERMINAL_CODE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)/g;

/** UTF-8 or UTF-16, with one kind of line end and of space, and without a terminal's codes. */
export function decodeText(bytes: Uint8Array): string {
  // Text copied from a web page is often indented with no-break spaces.
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes).replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
  const unreadable = text.search(/[\0\ufffd]/);
  if (unreadable < 0) return text.replace(TERMINAL_CODE, "");
  const line = text.slice(0, unreadable).split("\n").length;
  throw new ApiError("invalid_request", `The file cannot be read at line ${line}: it is not UTF-8 text.`, {
    hint: "Save it as UTF-8, or paste its text.",
    details: { line },
  });
}

const FENCE = /^[ \t]*(?:`{3,}|~{3,})[ \t]*(\w*)/;
const CONFIG_LANGUAGE = /^(json[c5]?|toml|js|javascript|ini|text|txt|)$/i;

/** The Markdown code blocks that may hold a config. A block that is never closed runs to the end. */
export function fencedPassages(text: string): Passage[] {
  const lines = text.split("\n");
  const fences = lines.flatMap((line, at) => (FENCE.test(line) ? at : []));
  return fences.flatMap((start, nth) => {
    const language = FENCE.exec(lines[start] ?? "")?.[1] ?? "";
    if (nth % 2 === 1 || !CONFIG_LANGUAGE.test(language)) return [];
    return { text: lines.slice(start + 1, fences[nth + 1]).join("\n"), linesBefore: start + 1 };
  });
}
