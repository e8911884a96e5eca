import { z } from "zod";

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
  "too_large",
  "rate_limited",
  "internal",
  "unavailable",
  ...ConnectionCode.options,
]);
export type ErrorCode = z.infer<typeof ErrorCode>;

export const ErrorBody = z
  .object({
    error: z.object({
      code: ErrorCode,
      message: z.string(),
      hint: z.string().optional(),
      details: z.unknown().optional(),
    }),
  })
  .meta({ id: "Error" });
export type ErrorBody = z.infer<typeof ErrorBody>;

/** Why a server could not be used, and what to do about it. */
export const Problem = z
  .object({ code: ConnectionCode, message: z.string(), hint: z.string() })
  .meta({ id: "Problem" });
export type Problem = z.infer<typeof Problem>;
