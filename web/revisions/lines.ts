import type { FieldDiff } from "../../workers/contract/market/servers.ts";

type DiffPart = FieldDiff["parts"][number];

/** A line of a diff. Its parts whose kind is not `same` are highlighted. */
export interface DiffLine {
  kind: DiffPart["kind"];
  parts: DiffPart[];
}

/** A run of unchanged lines, which is collapsed until the user expands it. */
export interface FoldedLines {
  folded: DiffLine[];
}

const CONTEXT_LINES = 3;

/** Lays out a field's diff as lines: prose as the old text above the new text, and JSON as a unified diff. */
export function toDiffLines({ format, parts }: FieldDiff): (DiffLine | FoldedLines)[] {
  return format === "text" ? proseLines(parts) : parts.flatMap((part, index) => jsonLines(part, index, parts.length));
}

function proseLines(parts: DiffPart[]): DiffLine[] {
  const rewritten = parts.every(({ kind }) => kind !== "same");
  return (["removed", "added"] as const).flatMap((side) => {
    const sideParts = parts.filter(({ kind }) => kind === side || kind === "same");
    // When every word differs, highlighting them would add nothing.
    const shown = rewritten ? sideParts.map(({ text }): DiffPart => ({ kind: "same", text })) : sideParts;
    return sideParts.length > 0 ? { kind: side, parts: shown } : [];
  });
}

function jsonLines({ kind, text }: DiffPart, index: number, count: number): (DiffLine | FoldedLines)[] {
  const texts = text.replace(/\n$/, "").split("\n");
  const lines = texts.map((line): DiffLine => ({ kind, parts: [{ kind: "same", text: line }] }));
  const start = index === 0 ? 0 : CONTEXT_LINES;
  const end = lines.length - (index === count - 1 ? 0 : CONTEXT_LINES);
  if (kind !== "same" || end - start <= CONTEXT_LINES) return lines;
  return [...lines.slice(0, start), { folded: lines.slice(start, end) }, ...lines.slice(end)];
}

/** Splits text around each character that a model reads but a person cannot see. Those are at the odd indexes. */
export function splitInvisible(text: string): string[] {
  return text.split(/((?![\n\t]|\r\n)[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}])/u);
}
