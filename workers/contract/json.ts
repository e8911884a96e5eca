// The web app imports this file at run time, so it must not load zod.

/**
 * A number in the JSON of a user, a model or a server. It is raw if a double would not be written as the same text, as
 * with 9007199254740993 and 1.10. `JSON.stringify` writes a raw number as it came, but `typeof` calls it an object, and
 * `String`, arithmetic and `structuredClone` throw on it.
 */
export type JsonNumber = number | RawJSON;

/** Whether this runtime has raw numbers. Workers and Node do, and so have browsers since early 2025. */
export const HAS_RAW_NUMBERS = "rawJSON" in JSON;

export function isRawNumber(value: unknown): value is RawJSON {
  return HAS_RAW_NUMBERS && JSON.isRawJSON(value);
}

export function isJsonNumber(value: unknown): value is JsonNumber {
  return typeof value === "number" || isRawNumber(value);
}

export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isRawNumber(value);
}

/** Like `JSON.parse`, but every number keeps its digits. All JSON of users, models and servers is read with this. */
export function parseJson(json: string): ReturnType<typeof JSON.parse> {
  // A reviver makes parsing several times slower, so text that needs none is parsed without.
  if (!HAS_RAW_NUMBERS || !hasNumber(json, needsRaw)) return JSON.parse(json);
  return JSON.parse(json, (_key, value: unknown, { source }) =>
    typeof value === "number" && source && source !== String(value) ? JSON.rawJSON(source) : value,
  );
}

function needsRaw(number: string): boolean {
  return number !== String(Number(number));
}

/** Matches most numbers that a double reproduces: short ones, with no exponent and no zero that a double would drop. */
const ORDINARY_NUMBER = /(?![\d.-]{16}|-?0\.0{6})(?:0|-?[1-9]\d*|-?\d+\.\d*[1-9])(?![\d.e])/iy;
const ANY_NUMBER = /[\d.e+-]+/iy;
/** Matches a stretch of a string. It is bounded, because the regex engine keeps a stack entry for each repetition. */
const STRING_STRETCH = /(?:[^"\\]+|\\.){1,1000}/sy;
const [QUOTE, MINUS, ZERO, NINE] = [0x22, 0x2d, 0x30, 0x39];

/** Whether JSON text has a number that passes `test`. Numbers that a double plainly reproduces are not tested. */
export function hasNumber(json: string, test: (number: string) => boolean): boolean {
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) at = findClosingQuote(json, at);
    else if (code === MINUS || (code >= ZERO && code <= NINE)) {
      ORDINARY_NUMBER.lastIndex = ANY_NUMBER.lastIndex = at;
      const isOrdinary = ORDINARY_NUMBER.test(json);
      if (!isOrdinary && test(ANY_NUMBER.exec(json)?.[0] ?? "")) return true;
      at = (isOrdinary ? ORDINARY_NUMBER : ANY_NUMBER).lastIndex - 1;
    }
  }
  return false;
}

/** Returns the position of the quote that ends a string in JSON text, or the text's length if the string is open. */
export function findClosingQuote(json: string, opening: number): number {
  const next = json.indexOf('"', opening + 1);
  if (json[next - 1] !== "\\") return next < 0 ? json.length : next;
  let at = opening + 1;
  for (STRING_STRETCH.lastIndex = at; STRING_STRETCH.test(json); ) at = STRING_STRETCH.lastIndex;
  return at;
}

/** Names a value's type as JSON Schema does. An integer is a `number`. */
export function jsonTypeOf(value: unknown): string {
  if (isJsonNumber(value)) return "number";
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}
