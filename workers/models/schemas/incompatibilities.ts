import type { JsonObject } from "../../contract/common.ts";
import type { Tool } from "../../contract/mcp.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { LEGAL_TOOL_NAME } from "../aliases.ts";
import { adaptSchema, DIALECTS, type SchemaRepair } from "./adapt.ts";
import { inferSchemaTypes } from "./keywords.ts";

const MAX_SCHEMA_CHARACTERS = 120_000;

export interface ProviderIncompatibility {
  kind: SchemaRepair | "name" | "unusable";
  /** One sentence for the tool's author, naming who refuses what. */
  reason: string;
}

const REASONS: Record<SchemaRepair, string> = {
  rootType: 'OpenAI and Anthropic refuse an input schema whose type is not "object".',
  rootUnion: "Anthropic refuses anyOf, oneOf and allOf at the root of an input schema.",
  properties: "OpenAI refuses an object schema without properties.",
  items: "OpenAI refuses an array schema without items.",
  reference: "Gemini refuses $ref in a schema, and Ollama drops it.",
  propertyName: "Anthropic refuses property names other than 1 to 64 of A-Z, a-z, 0-9, _, . and -.",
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
  if (unusable) return [{ kind: "unusable", reason: unusable.message }];
  const incompatibilities: ProviderIncompatibility[] = [...repairs].map((kind) => ({ kind, reason: REASONS[kind] }));
  if (!LEGAL_TOOL_NAME.test(tool.name)) {
    const reason =
      "Providers refuse tool names other than 1 to 64 of A-Z, a-z, 0-9, _ and -, starting with a letter or _.";
    incompatibilities.unshift({ kind: "name", reason });
  }
  return incompatibilities;
}
