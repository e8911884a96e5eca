import type { JsonObject } from "../../contract/common.ts";
import { isJsonNumber, isJsonObject } from "../../contract/json.ts";
import { toDouble, toText, withDoubles } from "../../contract/numbers.ts";
import { arrayOrEmpty } from "./flatten.ts";

/** llama.cpp unrolls a length bound into its grammar, and gives up on large ones. */
const MAX_GRAMMAR_BOUND = 1000;

/** The largest 64-bit integer, which as a double cannot be told from 2 ** 63. */
const INT64_MAX = "9223372036854775807";

const VALUE_BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
const LENGTH_BOUNDS = ["minLength", "maxLength", "minItems", "maxItems"];

const TYPES = new Map(
  Object.entries({
    string: ["string", "str", "text"],
    number: ["number", "float", "double"],
    integer: ["integer", "int", "long"],
    boolean: ["boolean", "bool"],
    object: ["object", "dict", "map"],
    array: ["array", "list"],
    null: ["null"],
  }).flatMap(([type, spellings]) => spellings.map((spelling) => [spelling, type] as const)),
);

/** Returns the JSON Schema types that `schema` declares, in whatever spelling, or else those that it implies. */
export function inferSchemaTypes(schema: JsonObject): string[] {
  const declared = [schema.type]
    .flat()
    .flatMap((type) => (typeof type === "string" && TYPES.get(type.toLowerCase())) || []);
  if (declared.length > 0) return [...new Set(declared)];
  if (isJsonObject(schema.properties)) return ["object"];
  if (schema.items !== undefined || schema.prefixItems !== undefined) return ["array"];
  const values = choicesOf(schema).filter(hasNoRefKey);
  return values.length > 0 && values.every((value) => typeof value === "string") ? ["string"] : [];
}

/** Lists the values of a schema's `const` or `enum`. */
export function choicesOf(schema: JsonObject): unknown[] {
  return schema.const === undefined ? arrayOrEmpty(schema.enum) : [schema.const];
}

/** Gemini takes a `$ref` key for a reference even inside a default or an example. */
function hasNoRefKey(value: unknown): boolean {
  return typeof value !== "object" || !JSON.stringify(value).includes('"$ref":');
}

/**
 * Returns the well-formed keywords of `schema` that contain no subschema. A constraint that cannot be sent as a keyword
 * is added to the description.
 */
export function pickLeafKeywords(schema: JsonObject, grammar: boolean): JsonObject {
  const kept: JsonObject = {};
  const described: string[] = [];

  const values = choicesOf(schema).filter(hasNoRefKey);
  if (values.length > 0) kept.enum = values;
  if (schema.default !== undefined && hasNoRefKey(schema.default)) kept.default = schema.default;
  if (Array.isArray(schema.examples) && hasNoRefKey(schema.examples)) kept.examples = schema.examples;
  if (typeof schema.title === "string") kept.title = schema.title;
  if (typeof schema.format === "string") kept.format = schema.format;
  if (schema.uniqueItems === true) kept.uniqueItems = true;
  if (isJsonNumber(schema.multipleOf) && toDouble(schema.multipleOf) > 0) kept.multipleOf = schema.multipleOf;

  for (const keyword of VALUE_BOUNDS) {
    const bound = withDoubles(schema[keyword]);
    if (typeof bound !== "number" || !Number.isFinite(bound)) continue;
    // llama.cpp keeps a bound and its negation in 64 bits, and can run out of memory when either overflows. It
    // reads the largest maximum as no bound, and then refuses the schema unless there is a minimum.
    const written = toText(schema[keyword]);
    const fitsGrammar = Math.abs(bound) < 2 ** 63 || (written === INT64_MAX && "minimum" in kept);
    if (grammar && !fitsGrammar) described.push(`${keyword}: ${written}`);
    else kept[keyword] = schema[keyword];
  }
  for (const keyword of LENGTH_BOUNDS) {
    // Providers read a length as an integer, and may refuse 10.0.
    const bound = withDoubles(schema[keyword]);
    if (typeof bound !== "number" || !Number.isInteger(bound) || bound < 0) continue;
    const written = Number.isSafeInteger(bound) ? bound : schema[keyword];
    // llama.cpp never finishes counting from a minimum up to a smaller maximum.
    const minimum = withDoubles(schema[keyword.replace("max", "min")]);
    const fitsGrammar = bound <= MAX_GRAMMAR_BOUND && !(typeof minimum === "number" && minimum > bound);
    if (grammar && !fitsGrammar) described.push(`${keyword}: ${toText(written)}`);
    else kept[keyword] = written;
  }
  if (typeof schema.pattern === "string") {
    // llama.cpp compiles few patterns: it fails on most escapes, such as `\/`, and hangs on a literal `]` or `}`.
    if (!grammar && isPortablePattern(schema.pattern)) kept.pattern = schema.pattern;
    else described.push(`pattern: ${schema.pattern}`);
  }

  const words = typeof schema.description === "string" ? schema.description : "";
  const description = described.length > 0 ? `${words} (${described.join(", ")})`.trim() : words;
  return description ? { description, ...kept } : kept;
}

/** Providers compile patterns with other regex engines, which do not all support look-around or Unicode classes. */
function isPortablePattern(pattern: string): boolean {
  try {
    return !/\(\?[=!<]|\\[pP]\{/.test(new RegExp(pattern).source);
  } catch {
    return false;
  }
}
