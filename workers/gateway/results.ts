import { type CallToolResult, type ContentBlock, isSpecType, type Server } from "@modelcontextprotocol/server";
import type { JsonObject } from "../contract/common.ts";
import { isJsonObject, isRawNumber } from "../contract/json.ts";
import type { McpContent, ToolResult } from "../contract/mcp.ts";
import { mapNumbers, withDoubles } from "../contract/numbers.ts";
import { findValidationErrors } from "../models/schemas/validate.ts";
import { parseJsonBody } from "../platform/body.ts";

/**
 * Prepares a tool's result for a client. Clients reject a whole result if one block is invalid, so such a block loses
 * its annotations and `_meta`, or else is replaced by a notice.
 */
export function toClientResult({ isError, content, structuredContent }: ToolResult): CallToolResult {
  return { isError, content: content.map(toClientBlock), structuredContent };
}

function toClientBlock(block: McpContent): ContentBlock {
  // The SDK checks a result again, and needs doubles in the fields that MCP types as numbers.
  const typed: JsonObject = { ...block, size: withDoubles(block.size), annotations: withDoubles(block.annotations) };
  const { annotations: _annotations, _meta, ...bare } = typed;
  const candidates: unknown[] = [typed, bare];
  const notice = `[The server sent a block of type ${block.type} that is not valid MCP.]`;
  return candidates.find(withDigits(isSpecType.ContentBlock)) ?? { type: "text", text: notice };
}

const MISFIT_NOTICE =
  "[The tool ran, and this is its answer. It is marked as an error only because it does not fit the tool's outputSchema.]";

/**
 * Makes a result acceptable under the output schema that the client was given. The SDKs' clients throw on structured
 * content that does not fit, and on a success without any. An error that has only content is all that they let through.
 */
export function fitToSchema(result: CallToolResult, schema: JsonObject | undefined): CallToolResult {
  const { isError, content, structuredContent } = result;
  const fits = (value: unknown) => isJsonObject(value) && schema && findValidationErrors(schema, value).length === 0;
  if (!schema || fits(structuredContent)) return result;
  const texts = content.flatMap((block) => (block.type === "text" ? block.text : []));
  const inText = isError || structuredContent !== undefined ? undefined : parseSoleText(texts);
  if (fits(inText)) return { ...result, structuredContent: inText };

  const json = JSON.stringify(structuredContent ?? undefined);
  const isRepeated = json === JSON.stringify(parseSoleText(texts));
  const added = [...(json && !isRepeated ? [json] : []), ...(isError ? [] : [MISFIT_NOTICE])];
  return { isError: true, content: [...content, ...added.map((text) => ({ type: "text" as const, text }))] };
}

function parseSoleText(texts: string[]): unknown {
  try {
    return texts.length === 1 ? parseJsonBody(new TextEncoder().encode(texts[0])) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Fits a result to the client's protocol era. The SDK wraps structured content that is no object for a 2025 client, and
 * repeats it as text if there is none. It would take a raw number for an object, so it is given a 0 in its place.
 */
export function projectResult(server: Server, result: CallToolResult): CallToolResult {
  const { content, structuredContent: number } = result;
  if (!isRawNumber(number)) return server.projectCallToolResult(result, undefined);
  const asText = content.some(({ type }) => type === "text") ? [] : [{ type: "text" as const, text: number.rawJSON }];
  const standIn = { ...result, content: [...content, ...asText], structuredContent: 0 };
  const projected = server.projectCallToolResult(standIn, undefined);
  return { ...projected, structuredContent: mapNumbers(projected.structuredContent, () => number) };
}

/** Adapts one of the SDK's type guards to values with raw numbers, which it would take for objects. */
export function withDigits<Type>(guard: (value: unknown) => value is Type): (value: unknown) => value is Type {
  return (value): value is Type => guard(withDoubles(value));
}
