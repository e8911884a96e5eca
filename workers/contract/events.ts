import { z } from "zod";
import { ToolCallContent, ToolResultContent, Usage } from "./chat/records.ts";
import { JsonObject, Time } from "./common.ts";
import { STORED_REASON } from "./errors.ts";
import { LogLevel, SamplingMessage } from "./protocol/mcp.ts";
import type { Reason } from "./reasons/explain.ts";

/** Something that a turn needs from the user before a tool call can go on. */
export const InputRequest = z
  .object({
    id: z.string(),
    kind: z.enum(["approval", "form", "url", "auth", "sampling"]),
    callId: z.string(),
    server: z.string(),
    message: z.string().optional(),
    /** These name the reason of the `message` of an `auth` request. */
    ...STORED_REASON,
    schema: JsonObject.optional(),
    /** For `url`, the server's page. For `auth`, where an OAuth sign-in starts; a server that takes keys has none. */
    url: z.string().optional(),
    /** For `sampling`, all that the model would be sent, the most tokens that it may answer with, and its id. */
    messages: z.array(SamplingMessage).optional(),
    systemPrompt: z.string().optional(),
    maxTokens: z.number().optional(),
    model: z.string().optional(),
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

/**
 * The first six stages say how far a turn or one of its calls has come. The others are notices, and their `message` is
 * for the user.
 */
export const ProgressStage = z.enum([
  "accepted",
  "refreshing",
  "model",
  "tool",
  "task",
  "log",
  "retrying",
  "recovered",
  "history_fitted",
  "tool_left_out",
  "images_left_out",
  "server_unavailable",
  "tool_search",
]);
export type ProgressStage = z.infer<typeof ProgressStage>;

/** A call that may have changed something, in a turn that has since been retried or edited. */
export const ReplacedCall = ToolCallContent.pick({ callId: true, server: true, tool: true })
  .extend({
    /** The arguments as JSON text, shortened if they are long. */
    argumentsText: z.string(),
    isError: z.boolean(),
  })
  .meta({ id: "ReplacedCall" });
export type ReplacedCall = z.infer<typeof ReplacedCall>;

const Progress = z.object({
  type: z.literal("progress"),
  stage: ProgressStage,
  message: z.string().optional(),
  ...STORED_REASON,
  /** These are set on `accepted`, which is every turn's first event. */
  turnId: z.string().optional(),
  dialogueId: z.string().optional(),
  /** On `accepted`, the calls of the turns that this one replaces. */
  replacedCalls: z.array(ReplacedCall).optional(),
  callId: z.string().optional(),
  /** On `tool`, this says that the call has a request for the user, which comes once the other calls have ended. */
  waiting: z.literal(true).optional(),
  progress: z.number().optional(),
  total: z.number().optional(),
  /** On `task`, when Madang cancels the task if it has not finished. */
  expiresAt: Time.optional(),
  /** On `log`, these go with the server's `message`. */
  level: LogLevel.optional(),
  logger: z.string().optional(),
});

/** A notice as it is kept with its turn. It was given after the call `afterCallId`, or else before any call. */
export const TurnNotice = Progress.pick({ stage: true, message: true, reason: true, values: true })
  .extend({ afterCallId: z.string().optional() })
  .meta({ id: "TurnNotice" });
export type TurnNotice = z.infer<typeof TurnNotice>;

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
