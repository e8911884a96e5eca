import { z } from "zod";
import { JsonObject } from "../common.ts";
import { ConnectionCode, STORED_REASON } from "../errors.ts";
import type { Explanation } from "../reasons/explain.ts";

/** A tool as its server defines it. Fields that Madang does not know are kept. */
export const Tool = z
  .looseObject({
    name: z.string(),
    title: z.string().optional(),
    description: z.string().optional(),
    inputSchema: JsonObject,
    outputSchema: JsonObject.optional(),
    annotations: z
      .looseObject({
        title: z.string().optional(),
        readOnlyHint: z.boolean().optional(),
        destructiveHint: z.boolean().optional(),
        idempotentHint: z.boolean().optional(),
        openWorldHint: z.boolean().optional(),
      })
      .optional(),
  })
  .meta({ id: "Tool" });
export type Tool = z.infer<typeof Tool>;

export const ResourceContents = z.looseObject({
  uri: z.string(),
  mimeType: z.string().optional(),
  text: z.string().optional(),
  blob: z.string().optional(),
});
export type ResourceContents = z.infer<typeof ResourceContents>;

export const McpContent = z
  .discriminatedUnion("type", [
    z.looseObject({ type: z.literal("text"), text: z.string() }),
    z.looseObject({ type: z.literal("image"), mimeType: z.string(), data: z.string() }),
    z.looseObject({ type: z.literal("audio"), mimeType: z.string(), data: z.string() }),
    z.looseObject({ type: z.literal("resource"), resource: ResourceContents }),
    z.looseObject({
      type: z.literal("resource_link"),
      uri: z.string(),
      name: z.string(),
      description: z.string().optional(),
      mimeType: z.string().optional(),
    }),
  ])
  .meta({ id: "McpContent" });
export type McpContent = z.infer<typeof McpContent>;

const SamplingContent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("image"), mimeType: z.string().startsWith("image/"), data: z.string() }),
]);

export const SamplingMessage = z
  .object({ role: z.enum(["user", "assistant"]), content: z.union([SamplingContent, z.array(SamplingContent)]) })
  .meta({ id: "SamplingMessage" });
export type SamplingMessage = z.infer<typeof SamplingMessage>;

/** All that a model is sent when a server asks for sampling. */
export interface SamplingRequest {
  messages: SamplingMessage[];
  maxTokens: number;
  systemPrompt?: string;
}

export const LogLevel = z.enum(["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"]);
export type LogLevel = z.infer<typeof LogLevel>;

/** A log message that a server sent during a call. Data that is not text is given as JSON. */
export const LogLine = z
  .object({ level: LogLevel, message: z.string(), logger: z.string().optional() })
  .meta({ id: "LogLine" });
export type LogLine = z.infer<typeof LogLine>;

/** Why Madang wrote a call's result itself, other than for a connection problem. */
export const FailureCause = z.enum([
  "declined",
  "not_run",
  "stopped",
  "outcome_unknown",
  "tool_unavailable",
  "invalid_call",
  "too_many_rounds",
]);
export type FailureCause = z.infer<typeof FailureCause>;

export const ToolResult = z.object({
  isError: z.boolean(),
  content: z.array(McpContent),
  structuredContent: z.unknown().optional(),
  /** What the server sent for its app and not for the model. The keys that MCP reserves are left out. */
  _meta: JsonObject.optional(),
  /** This tells the server's author how the result departs from the tool's `outputSchema`. */
  warning: z.string().optional(),
  /** Set when the call failed because its server could not be used. */
  problem: ConnectionCode.optional(),
  /** These name the reason of a result that Madang wrote itself, or else of its `warning`. */
  ...STORED_REASON,
  cause: FailureCause.optional(),
});
export type ToolResult = z.infer<typeof ToolResult>;

/**
 * Makes the result of a failed call. It is a value and not an exception, so the model reads it and the user sees it.
 */
export function failedResult(text: string, cause?: FailureCause): ToolResult {
  return { isError: true, content: [{ type: "text", text }], cause };
}

/** Makes the result of a failed call from a reason, by which a screen can word it in another language. */
export function explainedResult({ reason, values, message }: Explanation, cause?: FailureCause): ToolResult {
  return { ...failedResult(message, cause), reason, values };
}
