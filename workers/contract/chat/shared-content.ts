// What a share shows of a record. The web app previews a share with this file, so it must not load zod.
import type { McpContent, ToolResult } from "../protocol/mcp.ts";
import type { Content, DialogueRecord, PromptMessage } from "./records.ts";

/** Gives the URL by which a share's reader loads one of the dialogue's files. */
type FileUrlMapper = (url: string) => string;

/**
 * Keeps of a record what was said, called and answered. Calls and results are copied field by field, so that a field
 * that is added to them later stays private until it is named here.
 */
export function toSharedRecord(record: DialogueRecord, urlOf: FileUrlMapper = (url) => url): DialogueRecord {
  const { id, turnId, role, content, model, usage, createdAt } = record;
  return { id, turnId, role, content: content.flatMap((part) => toSharedPart(part, urlOf)), model, usage, createdAt };
}

export function toSharedResult(result: ToolResult): ToolResult {
  const { isError, content, structuredContent, warning, problem, reason, values, cause } = result;
  return { isError, content: content.map(withoutMeta), structuredContent, warning, problem, reason, values, cause };
}

function toSharedPart(part: Content, urlOf: FileUrlMapper): Content | [] {
  switch (part.type) {
    case "app_context":
      return [];
    case "reasoning":
      return part;
    case "text":
    case "image":
    case "attachment":
      return withFileUrls(part, urlOf);
    case "prompt":
      return {
        ...part,
        // An argument may be a key, and the screen shows only how the arguments begin. No model gets them.
        arguments: {},
        messages: part.messages.map(({ role, content }) => ({ role, content: withFileUrls(content, urlOf) })),
      };
    case "tool_call": {
      const { type, callId, server, tool, repairs, original } = part;
      return { type, callId, server, tool, arguments: part.arguments, repairs, original };
    }
    case "tool_result": {
      const { type, callId, durationMs, sent, readOnly, inputRequest, editedArguments, truncated, url } = part;
      const result = {
        type,
        callId,
        ...toSharedResult(part),
        durationMs,
        sent,
        readOnly,
        inputRequest,
        editedArguments,
      };
      if (!url) return result;
      const content = result.content.map((block) =>
        block.type === "resource_link" ? { ...block, uri: urlOf(block.uri) } : block,
      );
      return { ...result, content, truncated, url: urlOf(url) };
    }
  }
}

function withFileUrls(part: PromptMessage["content"], urlOf: FileUrlMapper): PromptMessage["content"] {
  if (part.type === "text") return part;
  if (part.type === "image") return { ...part, url: urlOf(part.url) };
  return { ...part, url: urlOf(part.url), text: part.text && { ...part.text, url: urlOf(part.text.url) } };
}

function withoutMeta(block: McpContent): McpContent {
  if (block.type !== "resource") return { ...block, _meta: undefined };
  return { ...block, _meta: undefined, resource: { ...block.resource, _meta: undefined } };
}
