import { type OutputUnit, type Schema, validate } from "@cfworker/json-schema";
import type { JsonObject } from "../../contract/common.ts";
import { hasNumber, isJsonNumber, isJsonObject, type JsonNumber } from "../../contract/json.ts";
import { isRoundedAsDouble, mapNumbers, toDouble } from "../../contract/numbers.ts";
import { arrayOrEmpty, resolveReference } from "./flatten.ts";

const TYPES: unknown[] = ["string", "number", "integer", "boolean", "object", "array", "null"];
/** The validator reports an error for these keywords only because a subschema below them failed. */
const WRAPPER_KEYWORDS = new Set(["properties", "items", "$ref", "allOf", "false"]);

/**
 * The most that one validation may cost before it is abandoned. One unit is about the cost of reading one character.
 */
const BUDGET = 100_000_000;
/**
 * A visit to a subschema also costs the length of the value. Data in a schema is expensive because error messages quote
 * it.
 */
const COST = { visit: 10_000, subschema: 500, dataCharacter: 50 };

/**
 * Returns the errors from validating `value` against `schema`. A schema that is broken or too costly gives no errors,
 * which leaves the decision to its server. The validator compares doubles, so the server also decides on a difference
 * that a double cannot show.
 */
export function findValidationErrors(schema: JsonObject, value: JsonObject): OutputUnit[] {
  try {
    const rounded = new Set<number>();
    const doubles = mapNumbers(value, (number) => {
      if (isRoundedAsDouble(number)) rounded.add(toFiniteDouble(number));
      return toFiniteDouble(number);
    });
    const view = createMeteredView(JSON.stringify(value).length, rounded);
    const lookup = new Proxy({}, { get: (_, reference) => view(resolveReference(schema, String(reference))) });
    const { errors } = validate(doubles, view(schema), "2020-12", lookup, false);
    const causes = errors.filter(({ keyword }) => !WRAPPER_KEYWORDS.has(keyword));
    return (causes.length > 0 ? causes : errors).map(withoutRoundedNumbers);
  } catch {
    return [];
  }
}

/** The validator does not count an infinity as an integer, so 1e400 becomes the largest double. */
function toFiniteDouble(number: JsonNumber): number {
  return Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, toDouble(number)));
}

/** Rewords an error that quotes a long number, which may be rounded. A model would take it for the right one. */
function withoutRoundedNumbers(unit: OutputUnit): OutputUnit {
  if (!/^(const|enum|m..imum|exclusiveM|multipleOf)/.test(unit.keyword)) return unit;
  const quotesLongNumber = hasNumber(unit.error, (number) => number.length > 15);
  return quotesLongNumber ? { ...unit, error: `The value does not fit the schema's "${unit.keyword}".` } : unit;
}

export function describeValidationError({ instanceLocation, error }: OutputUnit): string {
  return `${decodeURI(instanceLocation.slice(2)) || "arguments"}: ${error}`;
}

/**
 * Returns a function that wraps a schema in a proxy for the validator. The validator cannot be interrupted, and an
 * untrusted server writes the schema. So the proxy exposes only well-formed keywords that are safe to run, and throws
 * once reading them has spent the budget. `rounded` has the doubles that stand for other numbers in the value.
 */
function createMeteredView(valueLength: number, rounded: Set<number>): (schema: unknown) => Schema | boolean {
  let budgetLeft = BUDGET;

  function spend(cost: number): void {
    budgetLeft -= cost;
    if (budgetLeft < 0) throw new RangeError("The check costs too much");
  }

  /**
   * Pays for a keyword of quadratic cost if the budget allows. Otherwise that keyword is skipped, so that the cheap
   * ones are still checked.
   */
  function trySpendQuadratic(passes: number): boolean {
    const cost = passes * valueLength ** 2;
    if (cost > budgetLeft / 2) return false;
    spend(cost);
    return true;
  }

  function view(schema: unknown): Schema | boolean {
    spend(COST.subschema);
    if (!isJsonObject(schema)) return schema !== false;
    return new Proxy({}, { get: (_, keyword) => readKeyword(schema, keyword) });
  }

  function chargeForData(value: unknown): unknown {
    if (value !== undefined) spend(JSON.stringify(value).length * COST.dataCharacter);
    return mapNumbers(value, toFiniteDouble);
  }

  /** Whether rounding could make a value look equal to this exclusive bound when it is not. */
  function isBlurred(bound: unknown): boolean {
    return isRoundedAsDouble(bound) || (isJsonNumber(bound) && rounded.has(toFiniteDouble(bound)));
  }

  function viewList(list: unknown): unknown[] | undefined {
    return Array.isArray(list) && list.length > 0 ? list.map(view) : undefined;
  }

  /**
   * Returns a keyword's value as the validator sees it. Servers treat `format` loosely, so it is hidden. So are `not`,
   * `if`, `maxContains` and the `unevaluated` keywords, under which skipping another keyword could reject a valid
   * value.
   */
  function readKeyword(schema: JsonObject, keyword: string | symbol): unknown {
    const value = typeof keyword === "string" ? schema[keyword] : undefined;
    switch (keyword) {
      // The validator reads `type` once in each visit, even where it is absent, so the visit is charged here.
      case "type": {
        spend(COST.visit + valueLength);
        const types = [chargeForData(value)].flat();
        if (types.length === 0 || !types.every((type) => TYPES.includes(type))) return undefined;
        // `nullable` is OpenAPI's way to allow null.
        return schema.nullable === true ? [...types, "null"] : types;
      }
      case "$ref":
        return typeof value === "string" ? chargeForData(value) : undefined;
      case "const":
      case "dependentRequired":
        return chargeForData(value);
      case "enum":
        return arrayOrEmpty(value).length > 0 ? chargeForData(value) : undefined;
      case "required":
        return Array.isArray(chargeForData(value)) && arrayOrEmpty(value).every((name) => typeof name === "string")
          ? value
          : undefined;
      case "pattern":
        return typeof value === "string" && isQuickPattern(value) && trySpendQuadratic(value.split("|").length)
          ? value
          : undefined;
      case "uniqueItems":
        return value === true && rounded.size === 0 && trySpendQuadratic(1);
      case "multipleOf":
        return rounded.size === 0 && !isRoundedAsDouble(value) ? readNumber(value) : undefined;
      // An exclusive bound that rounding has blurred is checked as an inclusive one.
      case "exclusiveMinimum":
      case "exclusiveMaximum":
        return isBlurred(value) ? undefined : readNumber(value);
      case "minimum":
        return readNumber(isBlurred(schema.exclusiveMinimum) ? schema.exclusiveMinimum : value);
      case "maximum":
        return readNumber(isBlurred(schema.exclusiveMaximum) ? schema.exclusiveMaximum : value);
      // `oneOf` is treated as `anyOf`, because with some keywords hidden a value could fit more than one branch.
      case "anyOf":
        return viewList(value) ?? viewList(schema.oneOf);
      case "allOf":
      case "prefixItems":
        return viewList(value);
      case "items":
      case "additionalItems":
      case "contains":
      case "propertyNames":
        return value === undefined ? undefined : (viewList(value) ?? view(value));
      case "additionalProperties":
        return value === undefined || schema.patternProperties !== undefined ? undefined : view(value);
      case "properties":
      case "dependentSchemas":
      case "dependencies":
        if (!isJsonObject(value)) return undefined;
        return Object.fromEntries(
          Object.entries(value).map(([name, entry]) => [
            name,
            Array.isArray(entry) ? chargeForData(entry) : view(entry),
          ]),
        );
      default:
        return /^(min|max(?!Contains))/.test(String(keyword)) ? readNumber(value) : undefined;
    }
  }

  return view;
}

function readNumber(value: unknown): number | undefined {
  return isJsonNumber(value) ? toFiniteDouble(value) : undefined;
}

/**
 * Tells whether matching takes at most quadratic time: the pattern is anchored, and has at most one variable repetition
 * and one alternation.
 */
function isQuickPattern(pattern: string): boolean {
  // Unicode classes are slow to compile.
  if (pattern.length > 200 || /\\p/i.test(pattern)) return false;
  const bare = pattern.replace(/\\[^1-9k]|\[(?:\\.|[^\\\]])*\]/g, "x");
  const repeats = bare.match(/[*+?]|,\d*\}/g)?.length ?? 0;
  const isAnchored = bare.startsWith("^") && !bare.replace(/\([^()]*\)/g, "").includes("|");
  return isAnchored && repeats <= 1 && !/\)[*+{]|\\|\|.*\(/.test(bare);
}
