import type { ErrorBody } from "../../contract/errors.ts";
import { isJsonObject, isRawNumber } from "../../contract/json.ts";
import { mapNumbers, toDouble } from "../../contract/numbers.ts";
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

/**
 * An argument or a result of a Durable Object method, in a form that RPC can carry. RPC throws on a raw number, so the
 * value holds doubles, and `numberTexts` has each number's own text, or "" where the double is exact. A Worker or an
 * object of an earlier release ignores that field, and works with the doubles.
 */
type Packed<Value> = Value & { numberTexts?: string[] };

/** Prepares an object that may hold users' or servers' JSON for RPC. One without raw numbers is returned itself. */
export function packNumbers<Value extends object>(value: Value): Packed<Value> {
  const numberTexts: string[] = [];
  const doubles = mapNumbers(value, (number) => {
    numberTexts.push(isRawNumber(number) ? number.rawJSON : "");
    return toDouble(number);
  });
  return doubles === value ? value : { ...doubles, numberTexts };
}

/** Undoes `packNumbers`. Any other value is returned as it is. */
export function unpackNumbers<Value>(packed: Value): Value;
export function unpackNumbers(packed: unknown): unknown {
  if (!isJsonObject(packed) || !Array.isArray(packed.numberTexts)) return packed;
  const { numberTexts, ...doubles } = packed;
  const texts = numberTexts.values();
  return mapNumbers(doubles, (double) => {
    const text = texts.next().value;
    return text ? JSON.rawJSON(text) : double;
  });
}

const MAX_ATTEMPTS = 3;

/**
 * Calls a Durable Object and unpacks the numbers of its result. It retries if the object restarts during the call, so
 * `call` must get a new stub each time.
 */
export async function retryOnRestart<Result>(call: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return unpackNumbers(await call());
    } catch (error) {
      if (!isRestart(error) || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}

/** Whether a call of a Durable Object failed because the object restarted. */
export function isRestart(error: unknown): boolean {
  return error instanceof Error && ("retryable" in error || "durableObjectReset" in error) && !("overloaded" in error);
}

/** Runs `work` inside a Durable Object, and returns an `ApiError` as a value. Other errors are still thrown. */
export async function toRpcResult<Value>(work: () => Promise<Value>): Promise<RpcResult<Value>> {
  try {
    return packNumbers({ value: await work() });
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
