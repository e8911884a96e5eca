import { z } from "zod";
import { JsonObject } from "./common.ts";
import { STORED_REASON } from "./errors.ts";
import type { Reason } from "./reasons/explain.ts";
import { ToolCallContent, ToolResultContent, Usage } from "./records.ts";

/** Something that a turn needs from the user before a tool call can go on. */
export const InputRequest = z
  .object({
    id: z.string(),
    kind: z.enum(["approval", "form", "url", "auth"]),
    callId: z.string(),
    server: z.string(),
    message: z.string().optional(),
    schema: JsonObject.optional(),
    /** For `url`, the server's page. For `auth`, where an OAuth sign-in starts; a server that takes keys has none. */
    url: z.string().optional(),
  })
  .meta({ id: "InputRequest" });
export type InputRequest = z.infer<typeof InputRequest>;

export const TurnError = z.object({
  code: z.enum(["model_auth", "model_quota", "model_overloaded", "model_failed", "quota_exceeded", "recovery_failed"]),
  ...STORED_REASON,
  message: z.string(),
  hint: z.string().optional(),
  retryable: z.boolean(),
});
/** An error that is made today must name its reason. */
export type TurnError = z.infer<typeof TurnError> & { reason: Reason };

/** The first four stages say how far a turn has come. The others are notices, and their `message` is for the user. */
export const ProgressStage = z.enum([
  "accepted",
  "refreshing",
  "model",
  "tool",
  "retrying",
  "recovered",
  "history_fitted",
  "tool_left_out",
  "images_left_out",
  "server_unavailable",
  "tool_search",
]);
export type ProgressStage = z.infer<typeof ProgressStage>;

const Progress = z.object({
  type: z.literal("progress"),
  stage: ProgressStage,
  message: z.string().optional(),
  /** This is set on `accepted`, which is every turn's first event. */
  turnId: z.string().optional(),
  callId: z.string().optional(),
  progress: z.number().optional(),
  total: z.number().optional(),
});

const Delta = z.object({
  type: z.literal("delta"),
  recordId: z.string(),
  kind: z.enum(["text", "reasoning"]),
  text: z.string(),
});

/** The last event of a stream: the turn is waiting for input, is complete or has failed. */
export const ClosingEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("input_required"), requests: z.array(InputRequest) }),
  z.object({
    type: z.literal("complete"),
    turnId: z.string(),
    reason: z.enum(["done", "stopped", "step_limit", "length"]),
    usage: Usage.nullable(),
  }),
  TurnError.extend({ type: z.literal("error") }),
]);
export type ClosingEvent = z.infer<typeof ClosingEvent>;

export const TurnEvent = z
  .discriminatedUnion("type", [
    Progress,
    Delta,
    z.object({ type: z.literal("discard"), recordId: z.string() }),
    ToolCallContent,
    ToolResultContent,
    ...ClosingEvent.options,
  ])
  .meta({ id: "Event" });
export type TurnEvent = z.infer<typeof TurnEvent>;
