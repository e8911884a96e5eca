import { isJsonObject, parseJson } from "../../../contract/json.ts";
import { normalizeNumbers } from "../../../contract/numbers.ts";
import { nestsTooDeep } from "../../../platform/json.ts";

export interface BracketTracker {
  read(piece: string): void;
  areClosed(): boolean;
  /** The position after each outermost object in the text so far. */
  ends: number[];
}

/**
 * Tracks whether JSON that arrives in pieces is complete. Parsing it again after each piece would take quadratic time.
 */
export function trackBrackets(): BracketTracker {
  const ends: number[] = [];
  let length = 0;
  let depth = 0;
  let state: "outside" | "string" | "escape" = "outside";
  return {
    ends,
    read(piece) {
      for (let at = 0; at < piece.length; at++) {
        const char = piece[at];
        if (state === "escape") state = "string";
        else if (char === '"') state = state === "string" ? "outside" : "string";
        else if (state === "string") state = char === "\\" ? "escape" : state;
        else if (char === "{") depth++;
        else if (char === "}" && depth > 0 && --depth === 0) ends.push(length + at + 1);
      }
      length += piece.length;
    },
    areClosed: () => ends.length > 0 && depth === 0,
  };
}

/**
 * Joins the pieces of one call's arguments. If together they are no JSON object, because a server said some of it again,
 * the result is the one object that they all agree on. Pieces that disagree are joined as they came.
 */
export function joinArguments(pieces: string[], ends: number[]): string {
  const text = pieces.join("");
  const beginsAgain = ends.length > 1 || pieces.findLastIndex((piece) => piece[0] === "{") > 0;
  if (!beginsAgain || toComparable(text) !== null) return text;
  return findRepeatedObject(text, ends) ?? findLastSnapshot(pieces) ?? text;
}

/** Reads whole objects in a row, which are all equal or empty. */
function findRepeatedObject(text: string, ends: number[]): string | undefined {
  if (ends.length < 2 || text.slice(ends.at(-1)).trim() !== "") return undefined;
  const objects = new Set(ends.map((end, at) => text.slice(ends[at - 1] ?? 0, end)));
  const byValue = new Map([...objects].map((object) => [toComparable(object), object]));
  if (byValue.size > 1) byValue.delete("{}");
  return byValue.size === 1 && !byValue.has(null) ? [...byValue.values()][0] : undefined;
}

/** Reads a last piece that is the whole object, after pieces that each began it anew or went on with it. */
function findLastSnapshot(pieces: string[]): string | undefined {
  const whole = pieces.at(-1) ?? "";
  let at = 0;
  for (const piece of pieces) {
    if (whole.startsWith(piece, at)) at += piece.length;
    else if (whole.startsWith(piece)) at = piece.length;
    else if (at > 0 || piece !== "{}") return undefined;
  }
  return toComparable(whole) === null ? undefined : whole;
}

/** Returns a text that is the same for all spellings of the same arguments, or null if they are no JSON object. */
export function toComparable(input: string): string | null {
  if (input.trim() === "") return "{}";
  if (nestsTooDeep(input)) return null;
  try {
    const value: unknown = normalizeNumbers(parseJson(input));
    return isJsonObject(value) ? JSON.stringify(value, withSortedKeys) : null;
  } catch {
    return null;
  }
}

function withSortedKeys(_key: string, value: unknown): unknown {
  return isJsonObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
