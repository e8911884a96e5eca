import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { RPC_CODES } from "../../mcp/wire/messages.ts";
import { ApiError, logFailure } from "../../platform/errors.ts";
import { truncate } from "../../platform/text.ts";

/** A JSON-RPC error to answer a client with, and the HTTP status that it goes under. */
export class RpcFailure extends Error {
  readonly code: number;
  readonly data: unknown;
  readonly status: number;

  constructor({ code, message, data, status }: { code: number; message: string; data?: unknown; status?: number }) {
    super(message);
    this.code = code;
    this.data = data;
    this.status = status ?? 200;
  }
}

export function describe({ message, hint }: Pick<Explanation, "message" | "hint">): string {
  return hint ? `${message} ${hint}` : message;
}

/** Makes the error for something that Madang itself refuses or fails to do. */
export function rpcFailure(
  kind: keyof typeof RPC_CODES,
  explanation: Pick<Explanation, "message" | "hint">,
  details?: { data?: unknown; status?: number },
): RpcFailure {
  return new RpcFailure({ code: RPC_CODES[kind], message: describe(explanation), ...details });
}

export function unknownMethod(method: string): RpcFailure {
  return rpcFailure("methodNotFound", explain("gateway_method_unknown", { method: truncate(method, 100) }));
}

export function invalidParam(name: string, type: string): RpcFailure {
  return rpcFailure("invalidParams", explain("gateway_param_invalid", { name, type }));
}

export function requireString(value: unknown, name: string): string {
  if (typeof value !== "string") throw invalidParam(name, "string");
  return value;
}

/** An unexpected exception is logged and replaced, because the message of a failed query quotes the query. */
export function toRpcFailure(error: unknown): RpcFailure {
  if (error instanceof RpcFailure) return error;
  if (error instanceof ApiError) {
    return rpcFailure(error.code === "not_found" ? "invalidParams" : "internalError", error.explanation);
  }
  logFailure("The gateway could not answer a request", error);
  return rpcFailure("internalError", explain("gateway_failed"));
}
