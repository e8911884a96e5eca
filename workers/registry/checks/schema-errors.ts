import type { JsonObject } from "../../contract/common.ts";
import { isJsonNumber, isJsonObject } from "../../contract/json.ts";
import { type Explanation, explain, type Reason } from "../../contract/reasons/explain.ts";
import { resolveReference } from "../../models/schemas/flatten.ts";
import { quote } from "./rule.ts";

interface KeywordRule {
  reason: Extract<Reason, `keyword_needs_${string}`>;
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
      reason: "keyword_needs_type",
      isValid: (value) => [value].flat().every((type) => TYPES.has(type)),
    },
    required: { reason: "keyword_needs_names", isValid: (value) => Array.isArray(value) && value.every(isString) },
    enum: { reason: "keyword_needs_list", isValid: Array.isArray },
    "title description pattern format $ref": { reason: "keyword_needs_string", isValid: isString },
    "minimum maximum multipleOf minLength maxLength minItems maxItems minProperties maxProperties": {
      reason: "keyword_needs_number",
      isValid: isJsonNumber,
    },
    "properties patternProperties dependentSchemas $defs definitions": {
      reason: "keyword_needs_schema_map",
      isValid: isJsonObject,
      subschemas: memberSubschemas,
    },
    "anyOf oneOf allOf prefixItems": {
      reason: "keyword_needs_schema_list",
      isValid: Array.isArray,
      subschemas: memberSubschemas,
    },
    "items additionalProperties propertyNames contains not if then else": {
      reason: "keyword_needs_schema",
      isValid: (value) => value !== null,
      subschemas: (value) => (Array.isArray(value) ? memberSubschemas(value) : asSubschema(value)),
    },
  }).flatMap(([keywords, rule]) => keywords.split(" ").map((keyword) => [keyword, rule])),
);

/** Describes the first place where `root` is not a valid JSON Schema. Returns undefined for a valid schema. */
export function findSchemaError(root: JsonObject): Explanation | undefined {
  const queue: [string, unknown][] = [["#", root]];
  for (const [path, schema] of queue) {
    if (typeof schema === "boolean") continue;
    if (!isJsonObject(schema)) return explain("keyword_needs_schema", { path: quote(path) });
    for (const [keyword, value] of Object.entries(schema)) {
      const rule = KEYWORDS.get(keyword);
      if (!rule) continue;
      if (!rule.isValid(value)) return explain(rule.reason, { path: quote(`${path}/${keyword}`) });
      for (const [subpath, subschema] of rule.subschemas?.(value) ?? [])
        queue.push([`${path}/${keyword}${subpath}`, subschema]);
    }
    if (typeof schema.$ref === "string" && isDanglingReference(schema.$ref, root)) {
      return explain("reference_dangling", { reference: quote(schema.$ref) });
    }
  }
}

/** Lists a schema and every schema inside it, but for the boolean ones. */
export function listSubschemas(root: JsonObject): JsonObject[] {
  const schemas = [root];
  for (const schema of schemas) {
    for (const [keyword, value] of Object.entries(schema)) {
      for (const [, subschema] of KEYWORDS.get(keyword)?.subschemas?.(value) ?? []) {
        if (isJsonObject(subschema)) schemas.push(subschema);
      }
    }
  }
  return schemas;
}

/** Only a pointer into the same schema can be checked, because external references are never fetched. */
function isDanglingReference(reference: string, root: JsonObject): boolean {
  return reference.startsWith("#/") && resolveReference(root, reference) === undefined;
}
