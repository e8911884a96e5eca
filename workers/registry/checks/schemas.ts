import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { findProviderIncompatibilities } from "../../models/schemas/incompatibilities.ts";
import { isLegalName } from "./names.ts";
import { formatList, perToolRule, quote } from "./rule.ts";
import { findSchemaError } from "./schema-errors.ts";

export const invalidSchema = perToolRule(({ inputSchema }) => {
  const cause = findSchemaError(inputSchema);
  if (cause) return explain("input_schema_invalid", { cause });
  if ([inputSchema.type ?? "object"].flat().includes("object")) return;
  return explain("input_type_not_object", { type: quote(String(inputSchema.type)) });
});

export const invalidOutputSchema = perToolRule(({ outputSchema }) => {
  const cause = outputSchema && findSchemaError(outputSchema);
  if (cause) return explain("output_schema_invalid", { cause });
});

export const providerRefusal = perToolRule((tool) => {
  // Two kinds of refusal are not reported. An illegal name has a rule of its own. An object without properties is a
  // legitimate free-form parameter, so it is reported only when it is the root of the schema.
  const refusals = findProviderIncompatibilities(tool).filter(
    ({ kind }) =>
      (kind !== "name" || isLegalName(tool.name)) && (kind !== "properties" || !tool.inputSchema.properties),
  );
  if (refusals.length === 0) return;
  const cause = refusals
    .map(({ explanation }) => explanation)
    .reduce((first, second) => explain("two_sentences", { first, second }));
  return explain(refusals.some(({ kind }) => kind === "unusable") ? "definition_unusable" : "definition_repaired", {
    cause,
  });
});

export const undescribedParameter = perToolRule(({ inputSchema, description = "" }) => {
  // Python servers usually describe their parameters in the tool's docstring, which a model reads just as well.
  const mentioned = new Set(description.match(/[\w-]+/g));
  const names = parametersOf(inputSchema)
    .filter(([name, schema]) => !isParameterDescribed(schema) && !mentioned.has(name))
    .map(([name]) => name);
  if (names.length === 0) return;
  return explain(names.length === 1 ? "parameter_undescribed" : "parameters_undescribed", { names: formatList(names) });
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
