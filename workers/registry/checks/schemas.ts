import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { findProviderIncompatibilities } from "../../models/schemas/incompatibilities.ts";
import { isLegalName } from "./names.ts";
import { formatList, perToolRule, quote } from "./rule.ts";
import { findSchemaError } from "./schema-errors.ts";

export const invalidSchema = perToolRule(({ inputSchema }) => {
  const error = findSchemaError(inputSchema);
  if (error) return { message: `The input schema is not valid: ${error}.`, hint: "Correct it to JSON Schema 2020-12." };
  if ([inputSchema.type ?? "object"].flat().includes("object")) return;
  return {
    message: `The input schema has the type ${quote(String(inputSchema.type))}, but arguments are always an object.`,
    hint: 'Use {"type": "object", "properties": {…}}, with one property for each parameter.',
  };
});

export const invalidOutputSchema = perToolRule(({ outputSchema }) => {
  const error = outputSchema && findSchemaError(outputSchema);
  if (!error) return;
  return {
    message: `The output schema is not valid: ${error}.`,
    hint: "Correct it or leave it out. Strict clients refuse the tool's results, or the whole list.",
  };
});

export const providerRefusal = perToolRule((tool) => {
  // Two kinds of refusal are not reported. An illegal name has a rule of its own. An object without properties is a
  // legitimate free-form parameter, so it is reported only when it is the root of the schema.
  const refusals = findProviderIncompatibilities(tool).filter(
    ({ kind }) =>
      (kind !== "name" || isLegalName(tool.name)) && (kind !== "properties" || !tool.inputSchema.properties),
  );
  if (refusals.length === 0) return;
  return {
    message: refusals.map(({ reason }) => reason).join(" "),
    hint: refusals.some(({ kind }) => kind === "unusable")
      ? "Simplify the schema. Until then no model is offered this tool."
      : "Change that part of the definition. Madang repairs its own copy, but other hosts may send it as it is.",
  };
});

export const undescribedParameter = perToolRule(({ inputSchema, description = "" }) => {
  // Python servers usually describe their parameters in the tool's docstring, which a model reads just as well.
  const mentioned = new Set(description.match(/[\w-]+/g));
  const names = parametersOf(inputSchema)
    .filter(([name, schema]) => !isParameterDescribed(schema) && !mentioned.has(name))
    .map(([name]) => name);
  if (names.length === 0) return;
  return {
    message: `Nothing describes the ${names.length === 1 ? "parameter" : "parameters"} ${formatList(names)}.`,
    hint: "Give each parameter a description with its meaning, its format and an example.",
  };
});

function parametersOf({ properties }: JsonObject): [string, unknown][] {
  return isJsonObject(properties) ? Object.entries(properties) : [];
}

function isParameterDescribed(schema: unknown): boolean {
  return (
    isJsonObject(schema) && [schema, schema.items, schema.anyOf, schema.oneOf, schema.allOf].flat().some(isDescribed)
  );
}

/** An enum counts as a description, and so does a reference, which leaves the description to its target. */
function isDescribed(schema: unknown): boolean {
  if (!isJsonObject(schema)) return false;
  return (
    (typeof schema.description === "string" && schema.description.trim() !== "") || "enum" in schema || "$ref" in schema
  );
}
