import type { JsonObject } from "../../contract/common.ts";
import type { Tool } from "../../contract/protocol/mcp.ts";
import { type Explanation, explain, type PlainReason } from "../../contract/reasons/explain.ts";
import { LEGAL_TOOL_NAME } from "../aliases.ts";
import { adaptSchema, DIALECTS, type SchemaRepair } from "./adapt.ts";
import { inferSchemaTypes } from "./keywords.ts";

const MAX_SCHEMA_CHARACTERS = 120_000;

export interface ProviderIncompatibility {
  kind: SchemaRepair | "name" | "unusable";
  /** One sentence for the tool's author, naming who refuses what. */
  explanation: Explanation;
}

const REASONS: Record<SchemaRepair, PlainReason> = {
  rootType: "provider_refuses_root_type",
  rootUnion: "provider_refuses_root_union",
  properties: "provider_refuses_bare_object",
  items: "provider_refuses_bare_array",
  reference: "provider_refuses_reference",
  propertyName: "provider_refuses_property_name",
};

/**
 * Returns why a tool cannot be offered to any model, or null if it can. It takes the tool's input schema before and
 * after adapting.
 */
export function explainUnusableSchema(original: JsonObject, adapted: JsonObject): Explanation | null {
  const types = inferSchemaTypes(original);
  if (types.length > 0 && !types.includes("object")) {
    return explain("input_schema_not_object", { types: types.join(" or ") });
  }
  if (JSON.stringify(adapted).length > MAX_SCHEMA_CHARACTERS) {
    return explain("input_schema_too_long", { limit: MAX_SCHEMA_CHARACTERS.toLocaleString("en") });
  }
  return null;
}

/**
 * Lists why providers would reject `tool` if a host sent it unchanged. Madang repairs every kind in the model's copy
 * except `unusable`, for which it leaves the tool out.
 */
export function findProviderIncompatibilities(tool: Tool): ProviderIncompatibility[] {
  const { schema, repairs } = adaptSchema(tool.inputSchema, DIALECTS.anthropic);
  const unusable = explainUnusableSchema(tool.inputSchema, schema);
  if (unusable) return [{ kind: "unusable", explanation: unusable }];
  const incompatibilities: ProviderIncompatibility[] = [...repairs].map((kind) => ({
    kind,
    explanation: explain(REASONS[kind]),
  }));
  if (!LEGAL_TOOL_NAME.test(tool.name)) {
    incompatibilities.unshift({ kind: "name", explanation: explain("provider_refuses_tool_name") });
  }
  return incompatibilities;
}
