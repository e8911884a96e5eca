import { type CallToolResult, type ContentBlock, isSpecType } from "@modelcontextprotocol/server";
import type { McpContent, ToolResult } from "../contract/mcp.ts";

/**
 * Prepares a tool's result for a client. Clients reject a whole result if one block is invalid, so such a block loses
 * its annotations and `_meta`, or else is replaced by a notice.
 */
export function toClientResult({ isError, content, structuredContent }: ToolResult): CallToolResult {
  return { isError, content: content.map(toClientBlock), structuredContent };
}

function toClientBlock(block: McpContent): ContentBlock {
  const { annotations: _annotations, _meta, ...bare } = block;
  const candidates: unknown[] = [block, bare];
  const notice = `[The server sent a block of type ${block.type} that is not valid MCP.]`;
  return candidates.find(isSpecType.ContentBlock) ?? { type: "text", text: notice };
}
