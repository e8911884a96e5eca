import type { z } from "zod";
import { findClosingQuote, isJsonObject, parseJson } from "../contract/json.ts";
import { LIMITS } from "../contract/limits.ts";
import { withDoubles } from "../contract/numbers.ts";
import { maskJson } from "./secrets/mask.ts";

/**
 * The most values that one JSON text may hold. Once parsed, a few megabytes of `[{},{},…]` would fill the memory that
 * all of an isolate's dialogues share.
 */
export const MAX_JSON_VALUES = 1_000_000;

/**
 * Whether JSON text nests deeper than the limit. Call it before parsing, so that nothing recurses into such a value.
 */
export function nestsTooDeep(json: string): boolean {
  let depth = 0;
  for (let at = 0; at < json.length; at++) {
    const char = json[at];
    if (char === '"') at = findClosingQuote(json, at);
    else if (char === "]" || char === "}") depth--;
    else if ((char === "[" || char === "{") && ++depth > LIMITS.jsonDepth) return true;
  }
  return false;
}

/** Replaces with `null` each value of JSON text that nests deeper than the limit, so that the rest can be parsed. */
export function withoutDeepValues(json: string): string {
  let [kept, keptFrom, depth] = ["", 0, 0];
  for (let at = 0; at < json.length; at++) {
    const char = json[at];
    if (char === '"') at = findClosingQuote(json, at);
    else if ((char === "]" || char === "}") && depth-- === LIMITS.jsonDepth + 1) keptFrom = at + 1;
    else if ((char === "[" || char === "{") && ++depth === LIMITS.jsonDepth + 1) {
      kept += `${json.slice(keptFrom, at)}null`;
      keptFrom = json.length;
    }
  }
  return kept + json.slice(keptFrom);
}

export function hasTooManyValues(json: string): boolean {
  if (json.length <= MAX_JSON_VALUES) return false;
  let count = 0;
  for (let at = 0; at < json.length && count <= MAX_JSON_VALUES; at++) {
    const char = json[at];
    if (char === '"') at = findClosingQuote(json, at);
    else if (char === "," || char === "[" || char === "{") count++;
  }
  return count > MAX_JSON_VALUES;
}

/** Like `parseJson`, but replaces each lone surrogate with U+FFFD, because model providers and D1 refuse them. */
export function parseWellFormedJson(json: string): unknown {
  if (!/\\ud[89a-f]/i.test(json)) return parseJson(json.toWellFormed());
  return maskJson(parseJson(json), (text) => text.toWellFormed());
}

/**
 * Checks parsed JSON against a zod schema. A field that the schema types as a number gets a double, so `3.0` is a valid
 * count. What the schema leaves open, such as a tool's arguments, keeps its digits.
 */
export function safeParseJson<Value>(
  schema: z.ZodType<Value>,
  value: unknown,
  options?: z.core.ParseContext<z.core.$ZodIssue>,
): z.ZodSafeParseResult<Value> {
  // zod takes a raw number for an object, so the shape is checked without any.
  const doubles = withDoubles(value);
  const checked = schema.safeParse(doubles, options);
  if (doubles === value || !checked.success) return checked;
  const exact = schema.safeParse(value);
  if (exact.success) return exact;
  const typed = exact.error.issues.filter(({ code }) => code !== "custom").map(({ path }) => path.map(String));
  return schema.safeParse(withDoublesAt(value, typed), options);
}

function withDoublesAt(value: unknown, paths: string[][]): unknown {
  if (paths.length === 0) return value;
  if (paths.some((path) => path.length === 0)) return withDoubles(value);
  const below = Map.groupBy(paths, ([key]) => key);
  const visit = (member: unknown, key: string): unknown =>
    withDoublesAt(member, below.get(key)?.map((path) => path.slice(1)) ?? []);
  if (Array.isArray(value)) return value.map((item, index) => visit(item, String(index)));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, visit(member, key)]));
}
