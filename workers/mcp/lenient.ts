import type { z } from "zod";
import { isJsonObject } from "../contract/json.ts";
import { safeParseJson } from "../platform/json.ts";

/**
 * The most items that are parsed from one list. Each invalid item costs an error object, so their number must be
 * bounded.
 */
export const MAX_ITEMS = 1000;

/**
 * Parses what a server sent, dropping each optional field that is null or of the wrong type, and each list item that is
 * still invalid after that. Data that the schema does not describe keeps its nulls. Returns undefined if what is left
 * does not fit the schema.
 */
export function parseLeniently<Value>(schema: z.ZodType<Value>, input: unknown): Value | undefined {
  let value = isJsonObject(input) && Object.values(input).some(isLong) ? withListsTruncated(input) : input;
  for (let round = 0; round < 4; round++) {
    const parsed = safeParseJson(schema, value);
    if (parsed.success) return parsed.data;
    const paths = parsed.error.issues.map(({ path }) => path.map(String));
    value = withoutPaths(value, paths);
  }
  return undefined;
}

function isLong(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.length > MAX_ITEMS;
}

function withListsTruncated(object: object): object {
  return Object.fromEntries(
    Object.entries(object).map(([key, value]) => [key, isLong(value) ? value.slice(0, MAX_ITEMS) : value]),
  );
}

/** Copies a value without what the paths lead to. An object that lacks the field on a path is dropped as a whole. */
function withoutPaths(value: unknown, paths: string[][]): unknown {
  if (paths.length === 0) return value;
  if (paths.some(([key]) => key === undefined || !Object.hasOwn(Object(value), key))) return undefined;
  const faults = Map.groupBy(paths, ([key]) => key);
  const pruned = (child: unknown, key: string) =>
    withoutPaths(child, faults.get(key)?.map((path) => path.slice(1)) ?? []);
  if (Array.isArray(value)) {
    return value.map((child, index) => pruned(child, String(index))).filter((child) => child !== undefined);
  }
  if (!isJsonObject(value)) return undefined;
  const entries = Object.entries(value).map(([key, child]) => [key, pruned(child, key)]);
  return Object.fromEntries(entries.filter(([, child]) => child !== undefined));
}
