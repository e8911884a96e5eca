import type { FieldDiff } from "../../workers/contract/servers.ts";

type Part = FieldDiff["parts"][number];

/** A row of a diff. Among its parts, those that are not `same` are the words to point out. */
export interface Line {
  kind: Part["kind"];
  parts: Part[];
}

/** Unchanged lines that are kept out of sight until asked for. */
export interface Fold {
  folded: Line[];
}

const CONTEXT_LINES = 3;

/** Prose becomes the old text above the new one, and JSON a unified diff. */
export function linesOf({ format, parts }: FieldDiff): (Line | Fold)[] {
  return format === "text" ? proseLines(parts) : parts.flatMap((part, at) => jsonLines(part, at, parts.length));
}

function proseLines(parts: Part[]): Line[] {
  const rewritten = parts.every(({ kind }) => kind !== "same");
  return (["removed", "added"] as const).flatMap((side) => {
    const own = parts.filter(({ kind }) => kind === side || kind === "same");
    // Where every word differs, pointing them out says nothing.
    const shown = rewritten ? own.map(({ text }): Part => ({ kind: "same", text })) : own;
    return own.length > 0 ? { kind: side, parts: shown } : [];
  });
}

function jsonLines({ kind, text }: Part, at: number, count: number): (Line | Fold)[] {
  const texts = text.replace(/\n$/, "").split("\n");
  const lines = texts.map((line): Line => ({ kind, parts: [{ kind: "same", text: line }] }));
  const start = at === 0 ? 0 : CONTEXT_LINES;
  const end = lines.length - (at === count - 1 ? 0 : CONTEXT_LINES);
  if (kind !== "same" || end - start <= CONTEXT_LINES) return lines;
  return [...lines.slice(0, start), { folded: lines.slice(start, end) }, ...lines.slice(end)];
}

/** Splits out each character that a model reads and a person cannot see. Those are the odd-numbered pieces. */
export function splitHidden(text: string): string[] {
  return text.split(/((?![\n\t]|\r\n)[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}])/u);
}
