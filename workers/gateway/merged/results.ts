import { type ContentBlock, isSpecType } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { withDoubles } from "../../contract/numbers.ts";
import type { McpContent } from "../../contract/protocol/mcp.ts";
import { toToolResult } from "../../mcp/methods/results.ts";
import { findValidationErrors } from "../../models/schemas/validate.ts";
import { parseJsonBody } from "../../platform/body.ts";
import { fallbackText } from "../http/eras.ts";
import { qualifyApp, qualifyLink } from "../relay/names.ts";

type MergedResult = { isError: boolean; content: ContentBlock[]; structuredContent?: unknown; _meta?: JsonObject };

/**
 * Prepares a tool's result for the client of a merged endpoint. Clients reject a whole result if one block is invalid,
 * so such a block loses its annotations and `_meta`, or else is replaced by a notice.
 */
export function toMergedResult(slug: string, result: JsonObject): MergedResult {
  const { isError, content, structuredContent } = toToolResult(result, {});
  const _meta = isJsonObject(result._meta) ? qualifyApp(slug, result._meta) : undefined;
  const blocks = content.map((block) => qualifyLink(slug, toClientBlock(block)));
  return { isError, content: [...blocks, ...fallbackText(blocks, structuredContent)], structuredContent, _meta };
}

function toClientBlock(block: McpContent): ContentBlock {
  const { annotations: _annotations, _meta, ...bare } = block;
  const candidates: unknown[] = [block, bare];
  const notice = `[The server sent a block of type ${block.type} that is not valid MCP.]`;
  return candidates.find(isContentBlock) ?? { type: "text", text: notice };
}

/** The SDK's own guard would take a raw number for an object. */
function isContentBlock(value: unknown): value is ContentBlock {
  return isSpecType.ContentBlock(withDoubles(value));
}

const MISFIT_NOTICE =
  "[The tool ran, and this is its answer. It is marked as an error only because it does not fit the tool's outputSchema.]";

/**
 * Makes a result acceptable under the output schema that the client was given. The SDKs' clients throw on structured
 * content that does not fit, and on a success without any. An error that has only content is all that they let through.
 */
export function fitToSchema(result: MergedResult, schema: JsonObject | undefined): MergedResult {
  const { isError, content, structuredContent } = result;
  const fits = (value: unknown) => isJsonObject(value) && schema && findValidationErrors(schema, value).length === 0;
  if (!schema || fits(structuredContent)) return result;
  const texts = content.flatMap((block) => (block.type === "text" ? block.text : []));
  const inText = isError || structuredContent !== undefined ? undefined : parseSoleText(texts);
  if (fits(inText)) return { ...result, structuredContent: inText };

  const json = JSON.stringify(structuredContent ?? undefined);
  const isRepeated = json === JSON.stringify(parseSoleText(texts));
  const added = [...(json && !isRepeated ? [json] : []), ...(isError ? [] : [MISFIT_NOTICE])];
  return {
    isError: true,
    _meta: result._meta,
    content: [...content, ...added.map((text) => ({ type: "text" as const, text }))],
  };
}

function parseSoleText(texts: string[]): unknown {
  try {
    return texts.length === 1 ? parseJsonBody(new TextEncoder().encode(texts[0])) : undefined;
  } catch {
    return undefined;
  }
}
