import type { ErrorBody } from "../../contract/errors.ts";
import { ApiError } from "../errors.ts";

/**
 * A Durable Object's methods as its caller sees them. Cloudflare's own stub type is not used, because it treats JSON
 * with `unknown` values as not serializable.
 */
export type ObjectStub<Class> = {
  [Method in Exclude<keyof Class, Exclude<keyof DurableObject, "fetch">>]: Class[Method] extends (
    ...args: infer Args
  ) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/**
 * The result of a Durable Object method. An exception loses its class over RPC, so an `ApiError` is sent as a value.
 */
export type RpcResult<Value> = { value: Value } | ErrorBody;

const MAX_ATTEMPTS = 3;

/** Calls a Durable Object, and retries if it restarts during the call. `call` must get a new stub each time. */
export async function retryOnRestart<Result>(call: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      const restarted = error instanceof Error && ("retryable" in error || "durableObjectReset" in error);
      if (!restarted || "overloaded" in error || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}

/** Runs `work` inside a Durable Object, and returns an `ApiError` as a value. Other errors are still thrown. */
export async function toRpcResult<Value>(work: () => Promise<Value>): Promise<RpcResult<Value>> {
  try {
    return { value: await work() };
  } catch (error) {
    if (error instanceof ApiError) return error.toBody();
    throw error;
  }
}

/** Returns the value of a Durable Object's result, or throws the `ApiError` that it carries. */
export function unwrapRpcResult<Value>(result: RpcResult<Value>): Value {
  if ("error" in result) throw new ApiError(result.error);
  return result.value;
}
