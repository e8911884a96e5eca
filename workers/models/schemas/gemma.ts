import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { arrayOrEmpty, propertyEntries } from "./flatten.ts";

// Gemma 4's chat template writes a property into the prompt with only its description, its type and `nullable`. It adds
// the keywords in `SHOWN_BY_TYPE` if the property has just that one type. The model never sees any other keyword.

const SHOWN_BY_TYPE = new Map<unknown, string[]>([
  ["string", ["enum"]],
  ["array", ["items"]],
  ["object", ["properties", "required"]],
]);
/** The keywords that are always shown, and `title`, which mostly repeats the property's name. */
const NEVER_DESCRIBED = ["description", "type", "nullable", "title"];

/** Rewrites an adapted input schema so that all that it says about each property reaches Gemma 4. */
export function rewriteForGemma(schema: JsonObject): JsonObject {
  const properties = propertyEntries(schema).map(([name, value]) => [name, rewriteProperty(value)]);
  return { ...schema, properties: Object.fromEntries(properties) };
}

function rewriteProperty(property: unknown): unknown {
  if (!isJsonObject(property)) return property;
  const schema = collapseNull(property);
  const shown = [...NEVER_DESCRIBED, ...(SHOWN_BY_TYPE.get(schema.type) ?? [])];
  const described = Object.entries(schema)
    .filter(([keyword, value]) => !shown.includes(keyword) && value !== null)
    .filter(([keyword, value]) => keyword !== "additionalProperties" || isJsonObject(value))
    .map(([keyword, value]) => `${keyword}: ${JSON.stringify(value)}`);
  return {
    ...(schema.type === "object" ? rewriteForGemma(schema) : schema),
    ...(schema.type === "array" && { items: rewriteProperty(schema.items) }),
    ...(described.length > 0 && { description: `${schema.description ?? ""} (${described.join(", ")})`.trim() }),
  };
}

/** Turns "this or null", as a union or as a list of types, into "this" with `nullable`. */
function collapseNull(schema: JsonObject): JsonObject {
  const { anyOf, ...own } = schema;
  const branches = arrayOrEmpty(anyOf).filter(isJsonObject);
  const others = branches.filter(({ type }) => type !== "null");
  const nullable = others.length < branches.length && { nullable: true };
  const [only] = others;
  // A schema with a type of its own beside the union is left whole, since merging would lose one's keywords.
  if (only && others.length === 1 && own.type === undefined) {
    const description = [...new Set([own.description, only.description])].filter(Boolean).join(" ");
    return collapseNull({ ...only, ...own, ...(description && { description }), ...nullable });
  }
  if (only) return { ...own, anyOf: others, ...nullable };

  const types = arrayOrEmpty(schema.type).filter((type) => type !== "null");
  if (types.length === 0 || types.length === arrayOrEmpty(schema.type).length) return schema;
  return {
    ...schema,
    type: types.length === 1 ? types[0] : types,
    ...(Array.isArray(schema.enum) && { enum: schema.enum.filter((value) => value !== null) }),
    nullable: true,
  };
}
