import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject, parseJson } from "../../contract/json.ts";
import type { Tool } from "../../contract/protocol/mcp.ts";
import { type AdaptedSchema, adaptSchema, DIALECTS } from "../../models/schemas/adapt.ts";
import { propertyEntries } from "../../models/schemas/flatten.ts";
import { findSchemaError, listSubschemas } from "../../registry/checks/schema-errors.ts";

/**
 * Returns an input schema as clients are given it. One that a popular client would refuse is rewritten as it is for
 * Claude, whose rules are the strictest. Any other stays as its server wrote it.
 */
export function toListedInput({ inputSchema }: Tool): Pick<AdaptedSchema, "schema" | "renamed"> {
  const isRefused =
    findSchemaError(inputSchema) || hasRefusedRoot(inputSchema) || listSubschemas(inputSchema).some(hasRefusedKeyword);
  return isRefused ? adaptSchema(inputSchema, DIALECTS.anthropic) : { schema: inputSchema, renamed: new Map() };
}

function hasRefusedRoot(root: JsonObject): boolean {
  return (
    ["anyOf", "oneOf", "allOf", "not", "enum", "$ref"].some((keyword) => keyword in root) ||
    propertyEntries(root).some(
      ([name, schema]) => !isJsonObject(schema) || !DIALECTS.anthropic.propertyName?.test(name),
    )
  );
}

/** VS Code wants a schema in each array's `items`. Claude Code wants draft 2020-12, in which bounds are numbers. */
function hasRefusedKeyword({ type, items, exclusiveMinimum, exclusiveMaximum }: JsonObject): boolean {
  return (
    ([type].flat().includes("array") && !isJsonObject(items)) ||
    [exclusiveMinimum, exclusiveMaximum].some((bound) => typeof bound === "boolean")
  );
}

/**
 * Matches the keywords that a client's validator enforces and Madang's may skip. `$id` is among them because a client
 * checks all tools that share one against the first tool's schema.
 */
const UNCHECKED_KEYWORD =
  /^(format.*|pattern|patternProperties|not|if|then|else|unevaluated.*|maxContains|\$?id|\$(dynamic|recursive)Ref)$/;

/**
 * Returns an output schema as clients are given it, or undefined if they could not use it. A client throws away a
 * result that does not fit, so the schema promises only what the gateway checks.
 */
export function toListedOutput({ outputSchema }: Tool): JsonObject | undefined {
  if (outputSchema?.type !== "object" || findSchemaError(outputSchema)) return undefined;
  const listed: JsonObject = parseJson(JSON.stringify(outputSchema));
  for (const schema of listSubschemas(listed)) loosenKeywords(schema);
  // A reference may have pointed into a part that is now gone.
  return findSchemaError(listed) ? undefined : listed;
}

function loosenKeywords(schema: JsonObject): void {
  if (schema.patternProperties) delete schema.additionalProperties;
  if (schema.oneOf) schema.anyOf ??= schema.oneOf;
  for (const [keyword, value] of Object.entries(schema)) {
    // A validator that cannot compile one schema fails the whole list.
    const failsToCompile =
      (keyword === "$ref" && !/^#(\/|$)/.test(String(value))) ||
      (keyword === "nullable" && !(value === true && schema.type)) ||
      (keyword === "enum" && Array.isArray(value) && value.length === 0) ||
      (keyword.startsWith("exclusiveM") && typeof value === "boolean");
    if (failsToCompile || keyword === "oneOf" || UNCHECKED_KEYWORD.test(keyword)) delete schema[keyword];
  }
}
