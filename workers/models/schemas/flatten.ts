import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";

/** Reads a keyword that should be an array. A malformed one counts as empty. */
export function arrayOrEmpty(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function propertyEntries(schema: JsonObject): [string, unknown][] {
  return isJsonObject(schema.properties) ? Object.entries(schema.properties) : [];
}

/** Resolves a JSON pointer such as `#/$defs/Page` inside `root`. Any other kind of reference gives undefined. */
export function resolveReference(root: JsonObject, reference: string): unknown {
  if (!/^#(\/|$)/.test(reference)) return undefined;
  let target: unknown = root;
  for (const segment of reference.split("/").slice(1)) {
    const key = decodeSegment(segment);
    if (Array.isArray(target)) target = target[Number(key)];
    else target = isJsonObject(target) && Object.hasOwn(target, key) ? target[key] : undefined;
  }
  return target;
}

function decodeSegment(segment: string): string {
  const unescaped = segment.replaceAll("~1", "/").replaceAll("~0", "~");
  try {
    return decodeURIComponent(unescaped);
  } catch {
    return unescaped;
  }
}

/** Merges the branches of an `allOf` into one schema. Where keywords clash, the later one wins. */
export function mergeAllOf(schemas: JsonObject[]): JsonObject {
  const merged = Object.fromEntries(schemas.flatMap(Object.entries));
  const properties = mergeProperties(schemas, "allOf");
  if (properties) merged.properties = properties;
  const required = schemas.flatMap((schema) => arrayOrEmpty(schema.required));
  if (required.length > 0) merged.required = required;
  return merged;
}

/**
 * Merges the branches of an `anyOf` into one object schema. It has the properties of every branch, and requires those
 * that all branches require.
 */
export function mergeAnyOf(schemas: JsonObject[]): JsonObject {
  const [first = [], ...others] = schemas.map((schema) => arrayOrEmpty(schema.required));
  const sets = others.map((names) => new Set(names));
  return {
    properties: mergeProperties(schemas, "anyOf"),
    required: first.filter((name) => sets.every((names) => names.has(name))),
  };
}

function mergeProperties(schemas: JsonObject[], keyword: "allOf" | "anyOf"): JsonObject | undefined {
  const entries = schemas.flatMap(propertyEntries);
  if (entries.length === 0) return undefined;
  return Object.fromEntries(
    [...Map.groupBy(entries, ([name]) => name)].map(([name, group]) => {
      const versions = group.map(([, schema]) => schema);
      return [name, versions.length === 1 ? versions[0] : { [keyword]: versions }];
    }),
  );
}
