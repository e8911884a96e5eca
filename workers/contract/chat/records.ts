import { z } from "zod";
import { JsonObject, Time } from "../common.ts";
import { Explained } from "../errors.ts";
import { LogLine, ToolResult } from "../protocol/mcp.ts";

export const Usage = z.object({ inputTokens: z.number(), outputTokens: z.number() }).meta({ id: "Usage" });
export type Usage = z.infer<typeof Usage>;

export const ToolCallContent = z.object({
  type: z.literal("tool_call"),
  callId: z.string(),
  server: z.string(),
  tool: z.string(),
  arguments: JsonObject,
  /** What Madang repaired in a model's call. `tool` and `arguments` are the result, which is approved and sent. */
  repairs: z.array(Explained).optional(),
  /** A repaired call as the model sent it. `arguments` is text, which may be cut and need not be JSON. */
  original: z.object({ name: z.string(), arguments: z.string() }).optional(),
  /** Set when the call does not run until the user allows it. */
  needsApproval: z.literal(true).optional(),
  /** The MCP App that shows the call: its `ui://` URI, and the page for its frame. */
  app: z.object({ uri: z.string(), url: z.string() }).optional(),
});
export type ToolCallContent = z.infer<typeof ToolCallContent>;

/** What a model answered to a server's sampling request that the user accepted. A long `text` is shortened. */
export const Sampling = z
  .object({ model: z.string(), text: z.string(), usage: Usage.nullable(), error: Explained.optional() })
  .meta({ id: "Sampling" });
export type Sampling = z.infer<typeof Sampling>;

export const ToolResultContent = ToolResult.extend({
  type: z.literal("tool_result"),
  callId: z.string(),
  /** How long the call took when it was last sent. That includes the wait for a question that its server held open, and all of a task. */
  durationMs: z.number(),
  /** Whether the call may have reached its server. If false, the tool did not run. */
  sent: z.boolean().optional(),
  /** Set when the tool is marked as one that changes nothing. */
  readOnly: z.literal(true).optional(),
  /** Set when the user declined the call's last input request or stopped the turn, or when the request lapsed. */
  inputRequest: z.enum(["declined", "lapsed"]).optional(),
  /** What the tool ran with, when the user changed the model's arguments on approving. */
  editedArguments: JsonObject.optional(),
  /** The first log messages that the server sent during the call, and how many more there were. No model gets them. */
  logs: z.array(LogLine).optional(),
  logsOmitted: z.number().optional(),
  samplings: z.array(Sampling).optional(),
  /** Set on a shortened result, with the `url` of the whole one. Its images become `resource_link`s to files. */
  truncated: z.literal(true).optional(),
  url: z.string().optional(),
});
export type ToolResultContent = z.infer<typeof ToolResultContent>;

/** What the app of an earlier call told the model. It is a part of the user's next message. */
export const AppContextContent = z.object({
  type: z.literal("app_context"),
  callId: z.string(),
  server: z.string(),
  text: z.string(),
});
export type AppContextContent = z.infer<typeof AppContextContent>;

const TextContent = z.object({ type: z.literal("text"), text: z.string() });

const ImageContent = z.object({ type: z.literal("image"), mimeType: z.string(), url: z.string() });

/** A file or a server's resource in a user's message. The record holds none of its content, only the `url`s of files. */
export const AttachmentContent = z
  .object({
    type: z.literal("attachment"),
    name: z.string(),
    mimeType: z.string(),
    /** The file as it was sent, and its size in bytes. */
    url: z.string(),
    size: z.number(),
    /** What a model reads of it, and its size in bytes of UTF-8. For a text file, this is the file itself. */
    text: z.object({ url: z.string(), size: z.number() }).optional(),
    /** Why a resource that is not an image has no `text`. */
    unreadable: Explained.optional(),
    /** Where a resource was read. */
    server: z.string().optional(),
    uri: z.string().optional(),
  })
  .meta({ id: "AttachmentContent" });
export type AttachmentContent = z.infer<typeof AttachmentContent>;

const PromptMessage = z.object({
  role: z.enum(["user", "assistant"]),
  content: z.discriminatedUnion("type", [TextContent, ImageContent, AttachmentContent]),
});
export type PromptMessage = z.infer<typeof PromptMessage>;

/** The prompt that a turn started from, as its server filled it in. The model gets its messages before the user's text. */
export const PromptContent = z
  .object({
    type: z.literal("prompt"),
    server: z.string(),
    name: z.string(),
    arguments: z.record(z.string(), z.string()),
    messages: z.array(PromptMessage),
  })
  .meta({ id: "PromptContent" });
export type PromptContent = z.infer<typeof PromptContent>;

export const Content = z
  .discriminatedUnion("type", [
    TextContent,
    z.object({ type: z.literal("reasoning"), text: z.string() }),
    ImageContent,
    AttachmentContent,
    PromptContent,
    ToolCallContent,
    ToolResultContent,
    AppContextContent,
  ])
  .meta({ id: "Content" });
export type Content = z.infer<typeof Content>;

/** One message of a dialogue. A tool record holds one result. A call made by hand is a `tool_call` in a user record. */
export const DialogueRecord = z
  .object({
    id: z.string(),
    turnId: z.string(),
    role: z.enum(["user", "assistant", "tool"]),
    content: z.array(Content),
    /** The model that wrote an assistant record. */
    model: z.string().nullable(),
    usage: Usage.nullable(),
    createdAt: Time,
  })
  .meta({ id: "Record" });
export type DialogueRecord = z.infer<typeof DialogueRecord>;
