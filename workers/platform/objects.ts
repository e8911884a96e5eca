import type { ErrorBody } from "../contract/errors.ts";
import { ApiError } from "./errors.ts";

/** An object's methods as a Worker sees them. Cloudflare's own stub type takes open JSON for unsendable. */
export type Remote<Class> = {
  [Method in Exclude<keyof Class, Exclude<keyof DurableObject, "fetch">>]: Class[Method] extends (
    ...args: infer Args
  ) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/** An exception loses its class on the way out of an object, so a refusal travels as a value. */
export type Reply<Value> = { value: Value } | ErrorBody;

const ATTEMPTS = 3;

/** Calls an object, and again if it restarts meanwhile. `call` must get a fresh stub each time. */
export async function acrossRestarts<Result>(call: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      const restarted = error instanceof Error && ("retryable" in error || "durableObjectReset" in error);
      if (!restarted || "overloaded" in error || attempt === ATTEMPTS) throw error;
    }
  }
}

export async function reply<Value>(work: () => Promise<Value>): Promise<Reply<Value>> {
  try {
    return { value: await work() };
  } catch (error) {
    if (error instanceof ApiError) return error.toBody();
    throw error;
  }
}

export function unwrap<Value>(replied: Reply<Value>): Value {
  if ("error" in replied) throw ApiError.from(replied.error);
  return replied.value;
}
