const FENCE = /^\s*(```|~~~)/;
const TABLE_ROW = /^\s*\|/;
/** Matches a line that so far has only markup: the start of a list or heading, or an underline for the line above. */
const ONLY_MARKERS = /^[\s\-=*_#>`~+]*$|^\s*\d+\.?$/;

/**
 * Makes Markdown that is still streaming look as it will when it is complete. Text whose meaning the next characters
 * could change is left out, and open inline markers are closed, so that the text on screen only ever grows.
 */
export function completePartialMarkdown(text: string): string {
  const lines = text.split("\n");
  const last = lines.pop() ?? "";
  const inFence = lines.filter((line) => FENCE.test(line)).length % 2 === 1;
  if (inFence) return /^\s*[`~]*$/.test(last) ? lines.join("\n") : text;
  if (![ONLY_MARKERS, FENCE, TABLE_ROW].some((start) => start.test(last)))
    return [...lines, closeInlineMarkers(last)].join("\n");
  // A table's first row reads as a paragraph until the row of dashes under it has come.
  if (TABLE_ROW.test(lines.at(-1) ?? "") && !TABLE_ROW.test(lines.at(-2) ?? "")) lines.pop();
  return lines.join("\n");
}

function closeInlineMarkers(line: string): string {
  if (hasUnclosedMarker(line, "`")) return line.endsWith("`") ? line.slice(0, -1) : `${line}\``;
  const shown = line.replace(/!\[[^[\]]*(\](\([^()]*)?)?$|\[([^[\]]*)(\](\([^()]*)?)?$/, "$3");
  let end = shown.length;
  while (end > 0 && " *".includes(shown.charAt(end - 1))) end--;
  const trimmed = shown.slice(0, end);
  const withoutCode = trimmed.replace(/`[^`]*`/g, "");
  if (hasUnclosedMarker(withoutCode, "**")) return `${trimmed}**`;
  return /(^|\s)\*[^\s*][^*]*$/.test(withoutCode) ? `${trimmed}*` : trimmed;
}

function hasUnclosedMarker(text: string, marker: string): boolean {
  return text.split(marker).length % 2 === 0;
}
