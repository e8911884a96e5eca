import type { JsonObject } from "../../contract/common.ts";
import { isJsonNumber, isJsonObject } from "../../contract/json.ts";
import { resolveReference } from "../../models/schemas/flatten.ts";
import { quote } from "./rule.ts";

interface KeywordRule {
  expected: string;
  isValid: (value: unknown) => boolean;
  /** Lists the schemas inside a valid value, each with its path below the keyword. */
  subschemas?: (value: unknown) => [string, unknown][];
}

const TYPES = new Set<unknown>(["object", "array", "string", "number", "integer", "boolean", "null"]);

const isString = (value: unknown) => typeof value === "string";
const asSubschema = (value: unknown): [string, unknown][] => [["", value]];
const memberSubschemas = (value: unknown): [string, unknown][] =>
  Object.entries(value ?? {}).map(([key, member]) => [`/${key}`, member]);

/**
 * The value that each JSON Schema keyword takes in any draft from 4 to 2020-12. As in the standard, other keywords may
 * have any value.
 */
const KEYWORDS = new Map<string, KeywordRule>(
  Object.entries<KeywordRule>({
    type: {
      expected: `one of ${[...TYPES].join(", ")}`,
      isValid: (value) => [value].flat().every((type) => TYPES.has(type)),
    },
    required: { expected: "a list of names", isValid: (value) => Array.isArray(value) && value.every(isString) },
    enum: { expected: "a list", isValid: Array.isArray },
    "title description pattern format $ref": { expected: "a string", isValid: isString },
    "minimum maximum multipleOf minLength maxLength minItems maxItems minProperties maxProperties": {
      expected: "a number",
      isValid: isJsonNumber,
    },
    "properties patternProperties dependentSchemas $defs definitions": {
      expected: "an object of schemas",
      isValid: isJsonObject,
      subschemas: memberSubschemas,
    },
    "anyOf oneOf allOf prefixItems": {
      expected: "a list of schemas",
      isValid: Array.isArray,
      subschemas: memberSubschemas,
    },
    "items additionalProperties propertyNames contains not if then else": {
      expected: "a schema",
      isValid: (value) => value !== null,
      subschemas: (value) => (Array.isArray(value) ? memberSubschemas(value) : asSubschema(value)),
    },
  }).flatMap(([keywords, rule]) => keywords.split(" ").map((keyword) => [keyword, rule])),
);

/** Describes the first place where `root` is not a valid JSON Schema. Returns undefined for a valid schema. */
export function findSchemaError(root: JsonObject): string | undefined {
  const queue: [string, unknown][] = [["#", root]];
  for (const [path, schema] of queue) {
    if (typeof schema === "boolean") continue;
    if (!isJsonObject(schema)) return `${quote(path)} must be a schema`;
    for (const [keyword, value] of Object.entries(schema)) {
      const rule = KEYWORDS.get(keyword);
      if (!rule) continue;
      if (!rule.isValid(value)) return `${quote(`${path}/${keyword}`)} must be ${rule.expected}`;
      for (const [subpath, subschema] of rule.subschemas?.(value) ?? [])
        queue.push([`${path}/${keyword}${subpath}`, subschema]);
    }
    if (typeof schema.$ref === "string" && isDanglingReference(schema.$ref, root)) {
      return `the reference ${quote(schema.$ref)} points at nothing`;
    }
  }
}

/** Only a pointer into the same schema can be checked, because external references are never fetched. */
function isDanglingReference(reference: string, root: JsonObject): boolean {
  return reference.startsWith("#/") && resolveReference(root, reference) === undefined;
}
