// These functions compute with the numbers that `parseJson` gives. The web app imports them, so none loads zod.
import { isJsonNumber, isRawNumber, type JsonNumber, parseJson } from "./json.ts";

/** Returns the double that is nearest to a number, as `JSON.parse` would have. It is infinite for 1e400. */
export function toDouble(number: JsonNumber): number {
  return typeof number === "number" ? number : Number(number.rawJSON);
}

/** Returns a string as it is, and any other value as JSON. It stands in for `String`, which throws on a raw number. */
export function toText(value: unknown): string {
  return typeof value === "string" ? value : String(JSON.stringify(value));
}

/** Reads a number as people type it, which may be as JSON forbids: `007`, `+1`, `.5`. Other text gives undefined. */
export function parseNumber(typed: string): JsonNumber | undefined {
  const [, minus = "", whole, fraction, exponent = ""] =
    /^(?:\+|(-))?(\d*)(?:\.(\d*))?(e[+-]?\d+)?$/i.exec(typed) ?? [];
  if (!whole && !fraction) return undefined;
  return parseJson(`${minus}${whole?.replace(/^0+/, "") || 0}${fraction ? `.${fraction}` : ""}${exponent}`);
}

/** Replaces each number in a JSON value, in the order of its text. Only the parts that change are copied. */
export function mapNumbers<Value>(value: Value, replace: (number: JsonNumber) => JsonNumber): Value;
export function mapNumbers(value: unknown, replace: (number: JsonNumber) => JsonNumber): unknown {
  if (isJsonNumber(value)) return replace(value);
  if (typeof value !== "object" || value === null) return value;
  const members = Object.values(value);
  const mapped = members.map((member) => mapNumbers(member, replace));
  if (mapped.every((member, at) => Object.is(member, members[at]))) return value;
  return Array.isArray(value) ? mapped : Object.fromEntries(Object.keys(value).map((key, at) => [key, mapped[at]]));
}

/**
 * Returns a JSON value as `JSON.parse` would have given it, for code that knows only doubles. A value without raw
 * numbers is returned itself.
 */
export function withDoubles<Value>(value: Value): Value {
  return mapNumbers(value, toDouble);
}

/** Writes all equal numbers in a JSON value in the same way, so that a comparison finds 1.0 equal to 1. */
export function normalizeNumbers<Value>(value: Value): Value {
  return mapNumbers(value, (number) =>
    isRoundedAsDouble(number) ? JSON.rawJSON(toScientific(number.rawJSON)) : toDouble(number) + 0,
  );
}

/** Whether two JSON values are the same, but for how their numbers are spelled. The order of keys counts. */
export function isSameJson(a: unknown, b: unknown): boolean {
  return JSON.stringify(normalizeNumbers(a)) === JSON.stringify(normalizeNumbers(b));
}

/** Whether a double would change a number's value, as for 9007199254740993, and not only its spelling, as for 1.10. */
export function isRoundedAsDouble(value: unknown): value is RawJSON {
  return isRawNumber(value) && doubleRounds(value.rawJSON);
}

/** Does for the text of a number what `isRoundedAsDouble` does for a value. */
export function doubleRounds(number: string): boolean {
  const double = Number(number);
  return !Number.isFinite(double) || toScientific(number) !== toScientific(String(double));
}

/** Whether a value is an integer as JSON Schema counts them, which includes 1.0 and 1e400. */
export function isInteger(value: unknown): boolean {
  return isRawNumber(value) ? !toScientific(value.rawJSON).includes("e-") : Number.isInteger(value);
}

/** Rewrites a number as its significant digits and a power of ten: 1.10 is `11e-1`, and 100 is `1e2`. */
function toScientific(number: string): string {
  const [, sign, whole, fraction = "", exponent = "0"] = /^(-?)(\d*)(?:\.(\d+))?(?:e(.+))?$/i.exec(number) ?? [];
  const digits = `${whole}${fraction}`.replace(/^0+/, "");
  const significant = digits.replace(/(?<!0)0+$/, "");
  // The power is clamped so that it is written in digits. No two numbers of any use differ only beyond that.
  const power =
    Math.max(-1e15, Math.min(1e15, Number(exponent))) + digits.length - significant.length - fraction.length;
  return significant ? `${sign}${significant}e${power}` : "0";
}
