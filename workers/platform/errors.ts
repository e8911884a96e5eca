import { ConnectionCode, type ErrorBody, type ErrorCode } from "../contract/errors.ts";

const STATUS: Record<Exclude<ErrorCode, ConnectionCode>, number> = {
  invalid_request: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  checks_failed: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
};

interface ErrorExtras {
  hint?: string;
  details?: unknown;
  retryAfterSeconds?: number;
}

/**
 * The only exception whose message is shown to the caller. An exception loses its class over RPC, so a Durable Object
 * returns `toBody()` instead of throwing it (see rpc.ts).
 */
export class ApiError extends Error {
  readonly code: ErrorCode;
  readonly extras: ErrorExtras;

  constructor(code: ErrorCode, message: string, extras: ErrorExtras = {}) {
    super(message);
    this.code = code;
    this.extras = extras;
  }

  static from({ code, message, ...extras }: ErrorBody["error"]): ApiError {
    return new ApiError(code, message, extras);
  }

  toBody(): ErrorBody {
    return { error: { code: this.code, message: this.message, hint: this.extras.hint, details: this.extras.details } };
  }

  toResponse(): Response {
    const { retryAfterSeconds } = this.extras;
    return Response.json(this.toBody(), {
      status: isConnectionCode(this.code) ? 422 : STATUS[this.code],
      headers: retryAfterSeconds ? { "retry-after": String(retryAfterSeconds) } : {},
    });
  }
}

function isConnectionCode(code: ErrorCode): code is ConnectionCode {
  return ConnectionCode.safeParse(code).success;
}

export function invalidField(field: string, message: string): ApiError {
  return new ApiError("invalid_request", `${field}: ${message}`, { details: [{ field, message }] });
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
  return new ApiError("internal", "Madang could not finish this request.", {
    hint: "Try again. If it keeps failing, the operator will find the cause in the log.",
  }).toResponse();
}
