import type { JsonObject } from "../../contract/common.ts";
import type { Tool } from "../../contract/mcp.ts";
import { LEGAL_NAME } from "../aliases.ts";
import { adaptSchema, type Repair } from "./adapt.ts";
import { DIALECTS } from "./dialects.ts";
import { typesOf } from "./keywords.ts";

const MAX_SCHEMA_CHARACTERS = 120_000;

export interface Refusal {
  kind: Repair | "name" | "unusable";
  /** One sentence for the tool's author, naming who refuses what. */
  reason: string;
}

const REASONS: Record<Repair, string> = {
  rootType: 'OpenAI and Anthropic refuse an input schema whose type is not "object".',
  rootUnion: "Anthropic refuses anyOf, oneOf and allOf at the root of an input schema.",
  properties: "OpenAI refuses an object schema without properties.",
  items: "OpenAI refuses an array schema without items.",
  reference: "Gemini refuses $ref in a schema, and Ollama drops it.",
  propertyName: "Anthropic refuses property names other than 1 to 64 of A-Z, a-z, 0-9, _, . and -.",
};

/** Why no model can be offered a tool, given its input schema before and after adapting; null if one can. */
export function whyUnusable(original: JsonObject, adapted: JsonObject): string | null {
  const types = typesOf(original);
  if (types.length > 0 && !types.includes("object")) {
    return `Its input schema describes a value of type ${types.join(" or ")}, but a tool's arguments are an object.`;
  }
  if (JSON.stringify(adapted).length > MAX_SCHEMA_CHARACTERS) {
    return `Its input schema is longer than ${MAX_SCHEMA_CHARACTERS.toLocaleString("en")} characters.`;
  }
  return null;
}

/**
 * Why providers would refuse `tool` if a host sent it as it is. Madang repairs the model's copy for every kind but
 * `unusable`, which it leaves out.
 */
export function providerRefusals(tool: Tool): Refusal[] {
  const { schema, repairs } = adaptSchema(tool.inputSchema, DIALECTS.anthropic);
  const unusable = whyUnusable(tool.inputSchema, schema);
  if (unusable) return [{ kind: "unusable", reason: unusable }];
  const refusals: Refusal[] = [...repairs].map((kind) => ({ kind, reason: REASONS[kind] }));
  if (!LEGAL_NAME.test(tool.name)) {
    const reason =
      "Providers refuse tool names other than 1 to 64 of A-Z, a-z, 0-9, _ and -, starting with a letter or _.";
    refusals.unshift({ kind: "name", reason });
  }
  return refusals;
}
