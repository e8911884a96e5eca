import { isJsonObject } from "../contract/json.ts";
import { LIMITS } from "../contract/limits.ts";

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
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    const char = json[at];
    if (inString) {
      if (char === "\\") at++;
      else if (char === '"') inString = false;
    } else if (char === '"') inString = true;
    else if (char === "]" || char === "}") depth--;
    else if ((char === "[" || char === "{") && ++depth > LIMITS.jsonDepth) return true;
  }
  return false;
}

export function hasTooManyValues(json: string): boolean {
  if (json.length <= MAX_JSON_VALUES) return false;
  let count = 0;
  let inString = false;
  for (let at = 0; at < json.length && count <= MAX_JSON_VALUES; at++) {
    const char = json[at];
    if (char === "\\") at++;
    else if (char === '"') inString = !inString;
    else if (!inString && (char === "," || char === "[" || char === "{")) count++;
  }
  return count > MAX_JSON_VALUES;
}

/** Like `JSON.parse`, but replaces each lone surrogate with U+FFFD, because model providers and D1 refuse them. */
export function parseWellFormedJson(json: string): unknown {
  if (!/\\ud[89a-f]/i.test(json)) return JSON.parse(json.toWellFormed());
  return JSON.parse(json, (_key, value: unknown) => {
    if (typeof value === "string") return value.toWellFormed();
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key.toWellFormed(), entry]));
  });
}
