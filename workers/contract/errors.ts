import { z } from "zod";
import { JsonObject } from "./common.ts";
import { type Explanation, REASONS, type Reason } from "./reasons/explain.ts";

/** The ways in which a connection to a server can fail. The API answers each of them with status 422. */
export const ConnectionCode = z.enum([
  "invalid_url",
  "forbidden_address",
  "unreachable",
  "timeout",
  "endpoint_not_found",
  "not_mcp",
  "auth_required",
  "auth_rejected",
  "protocol_error",
  "response_too_large",
]);
export type ConnectionCode = z.infer<typeof ConnectionCode>;

export const ErrorCode = z.enum([
  "invalid_request",
  "unauthenticated",
  "forbidden",
  "not_found",
  "conflict",
  "checks_failed",
  "approval_required",
  "too_large",
  "rate_limited",
  "internal",
  "unavailable",
  ...ConnectionCode.options,
]);
export type ErrorCode = z.infer<typeof ErrorCode>;

/** The name of a reason. The set is open, so any string passes: a client or a `madang link` may be older or newer. */
export const ReasonName = z
  .custom<Reason>((value) => typeof value === "string")
  .meta({
    id: "Reason",
    type: "string",
    description: "The specific cause. Later versions add reasons, so handle an unknown one by its code.",
    "x-extensible-enum": Object.keys(REASONS),
  });

const ReasonValues = JsonObject.meta({ description: "The names and numbers in the reason's sentence." });

/** The schema of an `Explanation`. */
export const Explained = z.object({
  reason: ReasonName,
  values: ReasonValues.optional(),
  message: z.string(),
  hint: z.string().optional(),
});

/** The fields that name the reason of something stored. What the first release stored has neither. */
export const STORED_REASON = { reason: ReasonName.optional(), values: ReasonValues.optional() };

/** An item of the `details` of an error about a request's fields. `field` is a path, such as `tags.0`. */
export interface FieldError extends Explanation {
  field: string;
}

const ErrorFields = z.object({ code: ErrorCode, ...Explained.shape, details: z.unknown().optional() });

/** The error of a route that can ask for the user's approval. */
export const ApprovalErrorBody = z.object({ error: ErrorFields }).meta({ id: "ApprovalError" });
export type ErrorBody = z.infer<typeof ApprovalErrorBody>;

/** The error of every other route. Released clients know the whole set of its codes, so that set cannot grow. */
export const ErrorBody = z
  .object({ error: ErrorFields.extend({ code: ErrorCode.exclude(["approval_required"]) }) })
  .meta({ id: "Error" });

/** Why a server could not be used, and what to do about it. */
export const Problem = z.object({ code: ConnectionCode, ...Explained.shape, hint: z.string() }).meta({ id: "Problem" });
export type Problem = z.infer<typeof Problem>;
