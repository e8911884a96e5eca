import { type OutputUnit, type Schema, validate } from "@cfworker/json-schema";
import type { JsonObject } from "../../contract/common.ts";
import { isObject } from "../../platform/json.ts";
import { listOf, resolveReference } from "./flatten.ts";

const TYPES: unknown[] = ["string", "number", "integer", "boolean", "object", "array", "null"];
/** The validator reports these on the way down to a fault. */
const PASSED_THROUGH = new Set(["properties", "items", "$ref", "allOf", "false"]);

/** What one check may cost before it is given up, in steps of about one character read. */
const BUDGET = 100_000_000;
/** A visit to a subschema also costs the length of the value. Data costs so much because errors quote it. */
const COST = { visit: 10_000, subschema: 500, dataCharacter: 50 };

/** Where `value` does not fit a schema. One that cannot be applied finds nothing: its server has the last word. */
export function faultsOf(schema: JsonObject, value: JsonObject): OutputUnit[] {
  try {
    const view = meteredViews(JSON.stringify(value).length);
    const lookup = new Proxy({}, { get: (_, reference) => view(resolveReference(schema, String(reference))) });
    const { errors } = validate(value, view(schema), "2020-12", lookup, false);
    const causes = errors.filter(({ keyword }) => !PASSED_THROUGH.has(keyword));
    return causes.length > 0 ? causes : errors;
  } catch {
    return [];
  }
}

export function describeFault({ instanceLocation, error }: OutputUnit): string {
  return `${decodeURI(instanceLocation.slice(2)) || "arguments"}: ${error}`;
}

/**
 * The validator cannot be interrupted, and a server writes the schema. So it sees each subschema through a view that
 * has only the well-formed keywords which are safe to run, and that throws once reading them has spent the budget.
 */
function meteredViews(valueLength: number): (schema: unknown) => Schema | boolean {
  let left = BUDGET;

  function spend(cost: number): void {
    left -= cost;
    if (left < 0) throw new RangeError("The check costs too much");
  }

  /** For a keyword whose cost is quadratic, which is passed over so that the cheap ones are still checked. */
  function affords(passes: number): boolean {
    const cost = passes * valueLength ** 2;
    if (cost > left / 2) return false;
    spend(cost);
    return true;
  }

  function view(schema: unknown): Schema | boolean {
    spend(COST.subschema);
    if (!isObject(schema)) return schema !== false;
    return new Proxy({}, { get: (_, keyword) => read(schema, keyword) });
  }

  function data(value: unknown): unknown {
    if (value !== undefined) spend(JSON.stringify(value).length * COST.dataCharacter);
    return value;
  }

  function views(list: unknown): unknown[] | undefined {
    return Array.isArray(list) && list.length > 0 ? list.map(view) : undefined;
  }

  /**
   * Servers take `format` loosely, so it is left out. So are `not`, `if`, `maxContains` and the `unevaluated` keywords,
   * which would turn a keyword that is passed over into a refusal.
   */
  function read(schema: JsonObject, keyword: string | symbol): unknown {
    const value = typeof keyword === "string" ? schema[keyword] : undefined;
    switch (keyword) {
      // Read once in each visit, whether or not it is there.
      case "type": {
        spend(COST.visit + valueLength);
        const types = [data(value)].flat();
        if (types.length === 0 || !types.every((type) => TYPES.includes(type))) return undefined;
        // OpenAPI's way to allow null.
        return schema.nullable === true ? [...types, "null"] : types;
      }
      case "$ref":
        return typeof value === "string" ? data(value) : undefined;
      case "const":
      case "dependentRequired":
        return data(value);
      case "enum":
        return listOf(value).length > 0 ? data(value) : undefined;
      case "required":
        return Array.isArray(data(value)) && listOf(value).every((name) => typeof name === "string")
          ? value
          : undefined;
      case "pattern":
        return typeof value === "string" && isQuickPattern(value) && affords(value.split("|").length)
          ? value
          : undefined;
      case "uniqueItems":
        return value === true && affords(1);
      // Without the keywords left out here, a value could fit more branches of a `oneOf` than one.
      case "anyOf":
        return views(value) ?? views(schema.oneOf);
      case "allOf":
      case "prefixItems":
        return views(value);
      case "items":
      case "additionalItems":
      case "contains":
      case "propertyNames":
        return value === undefined ? undefined : (views(value) ?? view(value));
      case "additionalProperties":
        return value === undefined || schema.patternProperties !== undefined ? undefined : view(value);
      case "properties":
      case "dependentSchemas":
      case "dependencies":
        if (!isObject(value)) return undefined;
        return Object.fromEntries(
          Object.entries(value).map(([name, entry]) => [name, Array.isArray(entry) ? data(entry) : view(entry)]),
        );
      default:
        return typeof value === "number" && /^(min|max(?!Contains)|exclusiveM|multipleOf)/.test(String(keyword))
          ? value
          : undefined;
    }
  }

  return view;
}

/** Whether a match takes at most quadratic time: it is anchored, and has one open repeat and one choice at most. */
function isQuickPattern(pattern: string): boolean {
  // Unicode classes are slow to compile.
  if (pattern.length > 200 || /\\p/i.test(pattern)) return false;
  const bare = pattern.replace(/\\[^1-9k]|\[(?:\\.|[^\\\]])*\]/g, "x");
  const repeats = bare.match(/[*+?]|,\d*\}/g)?.length ?? 0;
  const isAnchored = bare.startsWith("^") && !bare.replace(/\([^()]*\)/g, "").includes("|");
  return isAnchored && repeats <= 1 && !/\)[*+{]|\\|\|.*\(/.test(bare);
}
