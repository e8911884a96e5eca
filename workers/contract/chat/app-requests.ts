import { z } from "zod";
import { JsonObject } from "../common.ts";
import { McpContent } from "../protocol/mcp.ts";

// The bodies with which the page that shows an MCP App passes the app's requests on.

/** An app's call of a tool of its own server. */
export const AppCall = z.strictObject({
  tool: z.string().max(1000),
  arguments: JsonObject.default({}),
  /** True says that the user has approved this call. It must come from the user, and never from the app. */
  approved: z.boolean().optional(),
  /** With `approved`, true means that the user is not asked about this tool again. */
  always: z.boolean().optional(),
});
export type AppCall = z.infer<typeof AppCall>;

const Cursor = z.string().max(10_000).optional();

/** An app's request for its server's resources. */
export const AppRead = z.discriminatedUnion("method", [
  z.strictObject({ method: z.literal("resources/read"), uri: z.string().max(10_000) }),
  z.strictObject({ method: z.literal("resources/list"), cursor: Cursor }),
  z.strictObject({ method: z.literal("resources/templates/list"), cursor: Cursor }),
]);
export type AppRead = z.infer<typeof AppRead>;

/** What an app wants the model to know. It replaces what the same app said before, and an empty one withdraws that. */
export const AppContext = z.strictObject({
  content: z.array(McpContent).max(100).default([]),
  structuredContent: JsonObject.optional(),
});
export type AppContext = z.infer<typeof AppContext>;

/** How far something has come that an app needs the user for. */
export const AppOutcome = z.enum(["asked", "accepted", "declined"]);
export type AppOutcome = z.infer<typeof AppOutcome>;

/** Something that an app did in the page alone, which is reported for the trace. */
export const AppEvent = z.strictObject({
  method: z.enum(["tools/call", "ui/message", "ui/open-link", "notifications/message"]),
  params: JsonObject,
  outcome: AppOutcome.optional(),
});
export type AppEvent = z.infer<typeof AppEvent>;
