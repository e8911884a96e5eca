import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject, jsonTypeOf } from "../../contract/json.ts";
import { isInteger } from "../../contract/numbers.ts";
import { McpContent, type Tool, type ToolResult } from "../../contract/protocol/mcp.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { truncate } from "../../platform/text.ts";
import { MAX_ITEMS, parseLeniently } from "../lenient.ts";

const MAX_PATH_CHARACTERS = 200;
/** The `_meta` keys that MCP reserves begin with this. A stateless server sends one with every result. */
const MCP_PREFIX = "io.modelcontextprotocol/";

/**
 * Parses content blocks without dropping any. A block that is invalid or of an unknown type becomes text, and so do the
 * blocks over the limit.
 */
export function toContent(sent: unknown): McpContent[] {
  const blocks = [sent].flat().filter((block) => block !== null && block !== undefined);
  const content = blocks.slice(0, MAX_ITEMS).map((block) => parseLeniently(McpContent, block) ?? asText(block));
  return blocks.length > MAX_ITEMS ? [...content, asText(blocks.slice(MAX_ITEMS))] : content;
}

function asText(value: unknown): McpContent {
  return { type: "text", text: typeof value === "string" ? value : JSON.stringify(value) };
}

export function toToolResult(raw: JsonObject, { outputSchema }: Pick<Tool, "outputSchema">): ToolResult {
  // `toolResult` is what servers returned before there was `content`.
  const { content = raw.toolResult, structuredContent = null } = raw;
  const result: ToolResult = { isError: raw.isError === true, content: toContent(content) };
  if (structuredContent !== null) result.structuredContent = structuredContent;
  const meta = Object.entries(isJsonObject(raw._meta) ? raw._meta : {}).filter(([key]) => !key.startsWith(MCP_PREFIX));
  if (meta.length > 0) result._meta = Object.fromEntries(meta);
  if (outputSchema && !result.isError) {
    const fault =
      structuredContent === null
        ? explain("output_missing", { path: "structuredContent" })
        : findMismatch(structuredContent, outputSchema);
    if (fault) return { ...result, warning: fault.message, reason: fault.reason, values: fault.values };
  }
  return result;
}

/**
 * Returns the first way in which a value does not fit a schema. It checks only types and required fields, in one pass.
 * A full validator would run the server's own patterns and references on the server's own data, with no bound on the
 * time.
 */
function findMismatch(value: unknown, schema: unknown, path = "structuredContent"): Explanation | undefined {
  if (!isJsonObject(schema)) return undefined;
  const { type, required, properties, items } = schema;
  const actual = jsonTypeOf(value);
  const types = Array.isArray(type) ? type.slice(0, 7) : typeof type === "string" ? [type] : [actual];
  if (!types.includes(actual) && !(isInteger(value) && types.includes("integer"))) {
    const expected = truncate(types.filter((name) => typeof name === "string").join(" or "), 100);
    return explain("output_wrong_type", { path: truncate(path, MAX_PATH_CHARACTERS), actual, expected });
  }
  if (Array.isArray(value)) {
    for (const [index, item] of value.slice(0, 100).entries()) {
      const fault = findMismatch(item, items, `${path}[${index}]`);
      if (fault) return fault;
    }
  }
  if (!isJsonObject(value)) return undefined;
  const names = Array.isArray(required) ? required.slice(0, 100) : [];
  const missing = names.find((name) => typeof name === "string" && !Object.hasOwn(value, name));
  if (missing) return explain("output_missing", { path: truncate(`${path}.${missing}`, MAX_PATH_CHARACTERS) });
  for (const [name, field] of Object.entries(value)) {
    const fault = isJsonObject(properties) && findMismatch(field, properties[name], `${path}.${name}`);
    if (fault) return fault;
  }
  return undefined;
}
