import { ConnectionCode, type ErrorBody, type ErrorCode, type FieldError } from "../contract/errors.ts";
import {
  type Explanation,
  explain,
  type Reason,
  type ReasonWithCode,
  type ValuesArgument,
} from "../contract/reasons/explain.ts";

const STATUS: Record<Exclude<ErrorCode, ConnectionCode>, number> = {
  invalid_request: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  checks_failed: 409,
  approval_required: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
};

/** The most bad fields that one error lists. */
export const MAX_FIELD_ERRORS = 10;

/**
 * The only exception whose message is shown to the caller. An exception loses its class over RPC, so a Durable Object
 * returns `toBody()` instead of throwing it (see rpc.ts).
 */
export class ApiError extends Error {
  readonly code: ErrorCode;
  readonly explanation: Explanation;
  readonly #details: unknown;
  readonly #retryAfterSeconds: number | undefined;

  constructor({
    code,
    details,
    retryAfterSeconds,
    ...explanation
  }: ErrorBody["error"] & { retryAfterSeconds?: number }) {
    super(explanation.message);
    this.code = code;
    this.explanation = explanation;
    this.#details = details;
    this.#retryAfterSeconds = retryAfterSeconds;
  }

  toBody(): ErrorBody {
    return { error: { code: this.code, ...this.explanation, details: this.#details } };
  }

  toResponse(): Response {
    const retryAfterSeconds = this.#retryAfterSeconds;
    return Response.json(this.toBody(), {
      status: isConnectionCode(this.code) ? 422 : STATUS[this.code],
      headers: retryAfterSeconds ? { "retry-after": String(retryAfterSeconds) } : {},
    });
  }
}

function isConnectionCode(code: ErrorCode): code is ConnectionCode {
  return ConnectionCode.safeParse(code).success;
}

/** Makes the error of a reason. One with `details` is `new ApiError({ ...explain(reason, values), details })`. */
export function apiError<R extends ReasonWithCode<ErrorCode>>(reason: R, ...values: ValuesArgument<R>): ApiError {
  return new ApiError(explain(reason, ...values));
}

export function invalidField<R extends Reason>(field: string, reason: R, ...values: ValuesArgument<R>): ApiError {
  return invalidFields([{ field, ...explain(reason, ...values) }]);
}

/** Refuses one or more fields. The error's own reason is that of the first. */
export function invalidFields(details: FieldError[]): ApiError {
  const { reason = "bad_value", values } = details[0] ?? {};
  const message = details.map((detail) => `${detail.field}: ${detail.message}`).join("; ");
  return new ApiError({ code: "invalid_request", reason, values, message, details });
}

/** Logs only an error's innermost cause, because wrappers such as a failed query's quote the values they were given. */
export function logFailure(what: string, error: unknown): void {
  let cause = error;
  while (cause instanceof Error && cause.cause instanceof Error) cause = cause.cause;
  console.error(`${what}:`, cause instanceof Error ? (cause.stack ?? cause.message) : String(cause));
}

/** Turns any error into a response. An error that is not an `ApiError` is logged, and its message is not shown. */
export function toErrorResponse(error: unknown): Response {
  if (error instanceof ApiError) return error.toResponse();
  logFailure("A request failed", error);
  return apiError("internal_error").toResponse();
}
